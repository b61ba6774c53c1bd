name: github-list-issue-comments
description: Read the comments on a GitHub issue or pull request, oldest first.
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
  since:
    type: string
    format: date-time
    description: Only those updated since this time, such as 2026-01-31T00:00:00Z.
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}/issues/{issue_number}/comments
  query_params: {since: '{since}', per_page: '{per_page}', page: '{page}'}
  pagination: {type: link}
output_schema: {type: array, items: {$ref: '../types.yaml#/$defs/Comment'}}
examples:
  - name: Read a discussion
    params: {owner: acme, repo: widgets, issue_number: 42}
