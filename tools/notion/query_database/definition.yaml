name: notion_query_database
description: >-
  Read the rows of a Notion database that has one data source. If you have a data source's id, notion_query_data_source
  is quicker.
version: '1.0.0'
read_only: true
credentials: [NOTION_API_KEY]
parameters:
  database_id: {type: string, required: true, description: 'The id of the database, or of its data source.'}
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
  type: function
  code: ./query_database.rs
  timeout: 180000
  pagination: {type: cursor, items: /results, next: /next_cursor, parameter: start_cursor, has_more: /has_more}
output_schema: {$ref: '../types.yaml#/$defs/Rows'}
examples:
  - name: Finished tasks
    params:
      database_id: 01234567-89ab-4def-8123-456789abcdef
      filter: {property: Status, status: {equals: Done}}
      sorts: [{property: Due, direction: ascending}]
