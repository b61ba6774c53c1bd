name: notion_search
description: >-
  Find Notion pages and data sources by title, among those shared with the integration. It does not search their
  content.
version: '1.0.0'
read_only: true
parameters:
  query: {type: string, description: Words in the title. Everything is listed if left out.}
  filter_object:
    type: object
    description: Only pages, or only data sources.
    properties:
      property: {type: string, enum: [object], default: object}
      value: {type: string, required: true, enum: [page, data_source]}
  sort_direction:
    type: string
    enum: [ascending, descending]
    default: descending
    description: The direction of the sort.
  sort_timestamp: {type: string, enum: [last_edited_time], default: last_edited_time, description: What to sort by.}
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
  body:
    query: '{query}'
    filter: '{filter_object}'
    sort: {direction: '{sort_direction}', timestamp: '{sort_timestamp}'}
    page_size: '{page_size}'
    start_cursor: '{start_cursor}'
  note: Notion cuts a very long listing short, and its last page would pass for the end.
  success_when: {pointer: /request_status/incomplete_reason, equals: null, error: /request_status/incomplete_reason}
  pagination: {type: cursor, items: /results, next: /next_cursor, parameter: start_cursor, has_more: /has_more}
output_schema:
  type: object
  required: [results, has_more]
  properties:
    results:
      type: array
      items:
        type: object
        required: [object, id]
        properties:
          object: {type: string, enum: [page, data_source]}
          id: {type: string}
          url: {type: string}
          last_edited_time: {type: string}
          title:
            type: array
            description: Only a data source has it.
            items: {$ref: '../types.yaml#/$defs/RichText'}
          properties:
            type: object
    has_more: {type: boolean}
    next_cursor: {type: string, nullable: true}
examples:
  - name: Find a page
    params: {query: Roadmap, filter_object: {value: page}}
