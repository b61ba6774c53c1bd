name: notion_query_data_source
description: >-
  Read the rows of a Notion data source, filtered and sorted. Each row is a page. One query can reach 10,000 rows: past
  those it fails, and needs a narrower filter.
version: '1.0.0'
read_only: true
parameters:
  data_source_id:
    type: string
    required: true
    description: The data source's id, from notion_list_databases or notion_get_database.
  filter:
    type: object
    description: >-
      Which rows to return, such as {"property": "Status", "status": {"equals": "Done"}}. Combine filters with {"and":
      [...]} or {"or": [...]}.
  sorts:
    type: array
    items:
      type: object
      properties:
        property: {type: string, description: A property's name.}
        timestamp: {type: string, enum: [created_time, last_edited_time]}
        direction: {type: string, required: true, enum: [ascending, descending]}
    description: The order, most important first. Each has a property or a timestamp.
  result_type: {type: string, enum: [page, data_source], description: 'In a wiki, the kind of result to return.'}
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
  url: https://api.notion.com/v1/data_sources/{data_source_id}/query
  body:
    filter: '{filter}'
    sorts: '{sorts}'
    result_type: '{result_type}'
    page_size: '{page_size}'
    start_cursor: '{start_cursor}'
  note: Notion cuts a very long listing short, and its last page would pass for the end.
  success_when: {pointer: /request_status/incomplete_reason, equals: null, error: /request_status/incomplete_reason}
  pagination: {type: cursor, items: /results, next: /next_cursor, parameter: start_cursor, has_more: /has_more}
output_schema: {$ref: '../types.yaml#/$defs/Rows'}
examples:
  - name: Finished tasks
    params:
      data_source_id: 01234567-89ab-4def-8123-456789abcdef
      filter: {property: Status, status: {equals: Done}}
      sorts: [{property: Due, direction: ascending}]
