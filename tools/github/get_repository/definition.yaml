name: github-get-repository
description: Get a GitHub repository's description, default branch, visibility and counts.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}
output_schema: {$ref: '../types.yaml#/$defs/Repository'}
examples:
  - name: Look at a repository
    params: {owner: acme, repo: widgets}
