name: github-get-pull-request
description: Get one GitHub pull request, with its size and whether it can be merged.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  pull_number: {type: number, format: integer, required: true, min: 1, description: The pull request's number.}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}/pulls/{pull_number}
output_schema: {$ref: '../types.yaml#/$defs/PullRequest'}
examples:
  - name: Check before merging
    params: {owner: acme, repo: widgets, pull_number: 7}
