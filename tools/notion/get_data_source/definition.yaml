name: notion_get_data_source
description: >-
  Get the names, types and options of a Notion data source's properties, which filters and new rows must match.
version: '1.0.0'
parameters:
  data_source_id:
    type: string
    required: true
    description: The data source's id, from notion_list_databases or notion_get_database.
execution:
  type: http
  method: GET
  url: https://api.notion.com/v1/data_sources/{data_source_id}
output_schema: {$ref: '../types.yaml#/$defs/DataSource'}
examples:
  - name: Read the columns
    params: {data_source_id: 01234567-89ab-4def-8123-456789abcdef}
