name: github-list-releases
description: List a GitHub repository's releases. Tags that have no release are not listed.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}/releases
  query_params: {per_page: '{per_page}', page: '{page}'}
  pagination: {type: link}
output_schema: {type: array, items: {$ref: '../types.yaml#/$defs/Release'}}
examples:
  - name: The first few
    params: {owner: acme, repo: widgets, per_page: 5}
