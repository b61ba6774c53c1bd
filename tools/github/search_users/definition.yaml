name: github-search-users
description: Search GitHub users and organizations. Only the first 1,000 matches can be read.
version: '1.0.0'
parameters:
  query:
    type: string
    required: true
    minLength: 1
    description: Words and qualifiers such as type:org, location:Oslo or in:email.
  sort: {type: string, enum: [followers, repositories, joined], description: What to sort by. Best match if left out.}
  order: {type: string, enum: [asc, desc], description: The direction of sort. Descending if left out.}
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/search/users
  query_params: {q: '{query}', sort: '{sort}', order: '{order}', per_page: '{per_page}', page: '{page}'}
  pagination: {type: link, items: /items, total: /total_count, max_items: 1000, incomplete: /incomplete_results}
output_schema:
  type: object
  required: [total_count, incomplete_results, items]
  properties:
    total_count: {type: integer}
    incomplete_results: {type: boolean, description: 'The search timed out, so matches may be missing.'}
    items: {type: array, items: {$ref: '../types.yaml#/$defs/User'}}
examples:
  - name: Find an organization
    params: {query: 'acme type:org'}
