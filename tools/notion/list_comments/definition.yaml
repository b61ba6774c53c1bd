name: notion_list_comments
description: List the unresolved comments on a Notion page or block.
version: '1.0.0'
parameters:
  block_id: {type: string, required: true, description: The id of a page or block.}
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
  url: https://api.notion.com/v1/comments
  query_params: {block_id: '{block_id}', page_size: '{page_size}', start_cursor: '{start_cursor}'}
  pagination: {type: cursor, items: /results, next: /next_cursor, parameter: start_cursor, has_more: /has_more}
output_schema:
  type: object
  required: [results, has_more]
  properties:
    results: {type: array, items: {$ref: '../types.yaml#/$defs/Comment'}}
    has_more: {type: boolean}
    next_cursor: {type: string, nullable: true}
examples:
  - name: Read the comments
    params: {block_id: 01234567-89ab-4def-8123-456789abcdef}
