name: github-search-code
description: >-
  Search the files on the default branches of GitHub repositories. GitHub allows ten of these searches a minute. Only
  the first 1,000 matches can be read.
version: '1.0.0'
parameters:
  query:
    type: string
    required: true
    minLength: 1
    description: At least one word, with qualifiers such as repo:acme/widgets, path:src or language:rust.
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/search/code
  query_params: {q: '{query}', per_page: '{per_page}', page: '{page}'}
  pagination: {type: link, items: /items, total: /total_count, max_items: 1000, incomplete: /incomplete_results}
output_schema:
  type: object
  required: [total_count, incomplete_results, items]
  properties:
    total_count: {type: integer}
    incomplete_results: {type: boolean, description: 'The search timed out, so matches may be missing.'}
    items: {type: array, items: {$ref: '../types.yaml#/$defs/CodeMatch'}}
examples:
  - name: Find a function
    params: {query: 'export_rows repo:acme/widgets'}
