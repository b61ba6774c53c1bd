name: github-list-issues
description: >-
  List a GitHub repository's issues. Pull requests are listed too: they are the items that have pull_request.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  state: {type: string, enum: [open, closed, all], description: Which to list. Open ones if left out.}
  assignee: {type: string, description: 'A login, none for unassigned issues, or * for any assigned one.'}
  creator: {type: string, description: The author's login.}
  labels: {type: string, description: Label names separated by commas. An issue must have them all.}
  milestone: {type: string, description: "A milestone's number, none, or * for any."}
  since:
    type: string
    format: date-time
    description: Only those updated since this time, such as 2026-01-31T00:00:00Z.
  sort: {type: string, enum: [created, updated, comments], description: What to sort by. Creation if left out.}
  direction: {type: string, enum: [asc, desc], description: The direction of the sort.}
  after: {type: string, description: The cursor that GitHub gave for the next page.}
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}/issues
  query_params:
    state: '{state}'
    assignee: '{assignee}'
    creator: '{creator}'
    labels: '{labels}'
    milestone: '{milestone}'
    since: '{since}'
    sort: '{sort}'
    direction: '{direction}'
    after: '{after}'
    per_page: '{per_page}'
    page: '{page}'
  pagination: {type: link}
output_schema: {type: array, items: {$ref: '../types.yaml#/$defs/Issue'}}
examples:
  - name: Open bugs
    params: {owner: acme, repo: widgets, labels: bug}
