name: github-list-collaborators
description: List the people who have access to a GitHub repository, and their roles.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  affiliation:
    type: string
    enum: [outside, direct, all]
    description: Outside collaborators, those given access directly, or all. All if left out.
  permission: {type: string, enum: [pull, triage, push, maintain, admin], description: Only those with this permission.}
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}/collaborators
  query_params: {affiliation: '{affiliation}', permission: '{permission}', per_page: '{per_page}', page: '{page}'}
  pagination: {type: link}
output_schema: {type: array, items: {$ref: '../types.yaml#/$defs/Collaborator'}}
examples:
  - name: Who can administer it
    params: {owner: acme, repo: widgets, permission: admin}
