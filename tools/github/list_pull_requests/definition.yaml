name: github-list-pull-requests
description: List a GitHub repository's pull requests. A merged one is closed and has merged_at.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  state: {type: string, enum: [open, closed, all], description: Which to list. Open ones if left out.}
  head: {type: string, description: 'Only those from this branch, written owner:branch.'}
  base: {type: string, description: Only those into this branch.}
  sort:
    type: string
    enum: [created, updated, popularity, long-running]
    description: What to sort by. Creation if left out.
  direction: {type: string, enum: [asc, desc], default: desc, description: The direction of the sort.}
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}/pulls
  query_params:
    state: '{state}'
    head: '{head}'
    base: '{base}'
    sort: '{sort}'
    direction: '{direction}'
    per_page: '{per_page}'
    page: '{page}'
  pagination: {type: link}
output_schema: {type: array, items: {$ref: '../types.yaml#/$defs/PullRequest'}}
examples:
  - name: Waiting for main
    params: {owner: acme, repo: widgets, base: main}
