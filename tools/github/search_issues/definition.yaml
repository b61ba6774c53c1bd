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
  properties:
    total_count: {type: integer}
    incomplete_results: {type: boolean, description: 'The search timed out, so matches may be missing.'}
    items:
      type: array
      items:
        type: object
        properties:
          number: {type: integer}
          title: {type: string}
          body: {type: string}
          state: {type: string}
          state_reason: {type: string}
          html_url: {type: string}
          user:
            type: object
            properties:
              login: {type: string}
          labels:
            type: array
            items:
              type: object
              properties:
                name: {type: string}
          assignees:
            type: array
            items:
              type: object
              properties:
                login: {type: string}
          comments: {type: integer}
          created_at: {type: string}
          updated_at: {type: string}
          closed_at: {type: string}
          pull_request: {type: object, description: Present only on a pull request.}
          repository_url: {type: string}
examples:
  - name: Look for a duplicate
    params: {query: 'export is:issue repo:acme/widgets'}
