name: notion_list_databases
description: >-
  List the tables (data sources) of the Notion databases that are shared with the integration, with their properties.
  Read one's rows with notion_query_data_source.
version: '1.0.0'
read_only: true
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
  method: POST
  url: https://api.notion.com/v1/search
  body: {filter: {property: object, value: data_source}, page_size: '{page_size}', start_cursor: '{start_cursor}'}
  note: Notion cuts a very long listing short, and its last page would pass for the end.
  success_when: {pointer: /request_status/incomplete_reason, equals: null, error: /request_status/incomplete_reason}
  pagination: {type: cursor, items: /results, next: /next_cursor, parameter: start_cursor, has_more: /has_more}
output_schema:
  type: object
  required: [results, has_more]
  properties:
    results: {type: array, items: {$ref: '../types.yaml#/$defs/DataSource'}}
    has_more: {type: boolean}
    next_cursor: {type: string, nullable: true}
examples:
  - name: Every table
    params: {}
