name: notion_list_users
description: List the members and bots of the Notion workspace. Guests are not listed.
version: '1.0.0'
parameters:
  page_size:
    type: number
    format: integer
    min: 1
    max: 100
    description: The most results on a page. 100 if left out.
  start_cursor: {type: string, description: The previous page's next_cursor.}
execution:
  type: http
  method: GET
  url: https://api.notion.com/v1/users
  query_params: {page_size: '{page_size}', start_cursor: '{start_cursor}'}
  pagination: {type: cursor, items: /results, next: /next_cursor, parameter: start_cursor, has_more: /has_more}
output_schema:
  type: object
  required: [results, has_more]
  properties:
    results: {type: array, items: {$ref: '../types.yaml#/$defs/User'}}
    has_more: {type: boolean}
    next_cursor: {type: string, nullable: true}
examples:
  - name: Everyone
    params: {}
