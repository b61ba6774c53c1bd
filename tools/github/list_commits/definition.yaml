name: github-list-commits
description: List a GitHub repository's commits, newest first.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  sha: {type: string, description: 'The branch, tag or SHA to start from. The default branch if left out.'}
  path: {type: string, description: Only commits that change this file or folder.}
  author: {type: string, description: Only commits by this login or mail address.}
  since: {type: string, format: date-time, description: 'Only commits after this time, such as 2026-01-31T00:00:00Z.'}
  until: {type: string, format: date-time, description: 'Only commits before this time, such as 2026-01-31T00:00:00Z.'}
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}/commits
  query_params:
    sha: '{sha}'
    path: '{path}'
    author: '{author}'
    since: '{since}'
    until: '{until}'
    per_page: '{per_page}'
    page: '{page}'
  pagination: {type: link}
output_schema: {type: array, items: {$ref: '../types.yaml#/$defs/Commit'}}
examples:
  - name: A file's history
    params: {owner: acme, repo: widgets, path: src/export.rs}
