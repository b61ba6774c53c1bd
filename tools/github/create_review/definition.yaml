name: github-create-review
description: >-
  Review a GitHub pull request: approve it, ask for changes or comment, with remarks on single lines if you wish.
version: '1.0.0'
requires_approval: true
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  pull_number: {type: number, format: integer, required: true, min: 1, description: The pull request's number.}
  event: {type: string, required: true, enum: [APPROVE, REQUEST_CHANGES, COMMENT], description: The verdict.}
  body: {type: string, description: 'The summary, in Markdown. Only an approval may leave it out.'}
  commit_id: {type: string, description: The SHA of the commit that was reviewed. The latest if left out.}
  comments:
    type: array
    items:
      type: object
      properties:
        path: {type: string, required: true, description: The file's path.}
        line:
          type: number
          format: integer
          required: true
          min: 1
          description: The line, which must be in the diff.
        side: {type: string, enum: [LEFT, RIGHT], description: 'LEFT for the old file, RIGHT for the new.'}
        body: {type: string, required: true, description: The remark.}
    description: Remarks on lines of the diff.
execution:
  type: http
  method: POST
  url: https://api.github.com/repos/{owner}/{repo}/pulls/{pull_number}/reviews
  body: {event: '{event}', body: '{body}', commit_id: '{commit_id}', comments: '{comments}'}
output_schema:
  type: object
  required: [id, state, html_url]
  properties:
    id: {type: integer}
    state: {type: string}
    html_url: {type: string}
examples:
  - name: Ask for a test
    params:
      owner: acme
      repo: widgets
      pull_number: 7
      event: REQUEST_CHANGES
      body: One gap.
      comments: [{path: src/export.rs, line: 12, side: RIGHT, body: Test this.}]
