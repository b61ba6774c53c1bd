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
output_schema: {$ref: '../types.yaml#/$defs/Issue'}
examples:
  - name: Read an issue
    params: {owner: acme, repo: widgets, issue_number: 42}
