name: notion_get_page
description: Get a Notion page's properties. For its content, use notion_get_page_markdown.
version: '1.0.0'
parameters:
  page_id:
    type: string
    required: true
    description: "The page's id: the 32 hex digits that end its URL, with or without dashes."
execution:
  type: http
  method: GET
  url: https://api.notion.com/v1/pages/{page_id}
output_schema: {$ref: '../types.yaml#/$defs/Page'}
examples:
  - name: Read a row
    params: {page_id: 01234567-89ab-4def-8123-456789abcdef}
