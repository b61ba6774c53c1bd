name: notion_get_database
description: Get a Notion database's title and the ids of its data sources, which hold its rows.
version: '1.0.0'
parameters:
  database_id: {type: string, required: true, description: "The database's id, from its URL."}
execution:
  type: http
  method: GET
  url: https://api.notion.com/v1/databases/{database_id}
output_schema: {$ref: '../types.yaml#/$defs/Database'}
examples:
  - name: Find its tables
    params: {database_id: 01234567-89ab-4def-8123-456789abcdef}
