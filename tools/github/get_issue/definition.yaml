name: github-get-issue
description: Get one GitHub issue. For the discussion under it, use github-list-issue-comments.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  issue_number:
    type: number
    format: integer
    required: true
    min: 1
    description: The number of the issue or pull request.
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}/issues/{issue_number}
output_schema:
  type: object
  properties:
    number: {type: integer}
    title: {type: string}
    body: {type: string}
    state: {type: string}
    state_reason: {type: string}
    html_url: {type: string}
    user:
      type: object
      properties:
        login: {type: string}
    labels:
      type: array
      items:
        type: object
        properties:
          name: {type: string}
    assignees:
      type: array
      items:
        type: object
        properties:
          login: {type: string}
    comments: {type: integer}
    created_at: {type: string}
    updated_at: {type: string}
    closed_at: {type: string}
    pull_request: {type: object, description: Present only on a pull request.}
examples:
  - name: Read an issue
    params: {owner: acme, repo: widgets, issue_number: 42}
