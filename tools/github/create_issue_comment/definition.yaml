name: github-create-issue-comment
description: Comment on a GitHub issue or pull request.
version: '1.0.0'
requires_approval: true
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  issue_number:
    type: number
    format: integer
    required: true
    min: 1
    description: The number of the issue or pull request.
  body: {type: string, required: true, minLength: 1, description: 'The comment, in Markdown.'}
execution:
  type: http
  method: POST
  url: https://api.github.com/repos/{owner}/{repo}/issues/{issue_number}/comments
  body: {body: '{body}'}
output_schema: {$ref: '../types.yaml#/$defs/Comment'}
examples:
  - name: Say where it was fixed
    params: {owner: acme, repo: widgets, issue_number: 42, body: Fixed in 1.4.0.}
