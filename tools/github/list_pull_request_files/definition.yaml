name: github-list-pull-request-files
description: List the files that a GitHub pull request changes, with their diffs. At most 3,000 are listed.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  pull_number: {type: number, format: integer, required: true, min: 1, description: The pull request's number.}
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}/pulls/{pull_number}/files
  query_params: {per_page: '{per_page}', page: '{page}'}
  pagination: {type: link, max_items: 3000}
output_schema: {type: array, items: {$ref: '../types.yaml#/$defs/ChangedFile'}}
examples:
  - name: Read the diff
    params: {owner: acme, repo: widgets, pull_number: 7}
