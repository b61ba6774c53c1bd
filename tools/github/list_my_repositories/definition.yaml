name: github-list-my-repositories
description: List the GitHub repositories that the token's user owns or works on, private ones included.
version: '1.0.0'
parameters:
  type: {type: string, enum: [all, owner, public, private, member], description: Which to list. All if left out.}
  sort: {type: string, enum: [created, updated, pushed, full_name], default: created, description: What to sort by.}
  direction: {type: string, enum: [asc, desc], description: The direction of the sort.}
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/user/repos
  query_params: {type: '{type}', sort: '{sort}', direction: '{direction}', per_page: '{per_page}', page: '{page}'}
  pagination: {type: link}
output_schema: {type: array, items: {$ref: '../types.yaml#/$defs/Repository'}}
examples:
  - name: Recently pushed
    params: {sort: pushed}
