name: github-list-code-alerts
description: List a GitHub repository's code scanning alerts. Each one's severity is under rule.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  state: {type: string, enum: [open, dismissed, fixed], description: Only alerts in this state.}
  ref: {type: string, description: The branch to list them for. The default branch if left out.}
  tool_name: {type: string, description: 'Only alerts from this scanner, such as CodeQL.'}
  sort: {type: string, enum: [created, updated], description: What to sort by. Creation if left out.}
  direction: {type: string, enum: [asc, desc], description: The direction of the sort.}
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}/code-scanning/alerts
  query_params:
    state: '{state}'
    ref: '{ref}'
    tool_name: '{tool_name}'
    sort: '{sort}'
    direction: '{direction}'
    per_page: '{per_page}'
    page: '{page}'
  pagination: {type: link}
output_schema: {type: array, items: {$ref: '../types.yaml#/$defs/CodeAlert'}}
examples:
  - name: Still open
    params: {owner: acme, repo: widgets, state: open}
