name: github-search-issues
description: Search GitHub issues or pull requests across repositories. Only the first 1,000 matches can be read.
version: '1.0.0'
parameters:
  query:
    type: string
    required: true
    minLength: 1
    description: >-
      Words and qualifiers such as repo:acme/widgets, label:bug or is:open. Include is:issue or is:pull-request.
  sort:
    type: string
    enum: [comments, reactions, interactions, created, updated]
    description: What to sort by. Best match if left out.
  order: {type: string, enum: [asc, desc], description: The direction of sort. Descending if left out.}
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/search/issues
  query_params: {q: '{query}', sort: '{sort}', order: '{order}', per_page: '{per_page}', page: '{page}'}
  pagination: {type: link, items: /items, total: /total_count, max_items: 1000, incomplete: /incomplete_results}
output_schema:
  type: object
  required: [total_count, incomplete_results, items]
  properties:
    total_count: {type: integer}
    incomplete_results: {type: boolean, description: 'The search timed out, so matches may be missing.'}
    items: {type: array, items: {$ref: '../types.yaml#/$defs/Issue'}}
examples:
  - name: Look for a duplicate
    params: {query: 'export is:issue repo:acme/widgets'}
