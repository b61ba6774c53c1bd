name: notion_get_page_markdown
description: Read a Notion page's content as Markdown.
version: '1.0.0'
parameters:
  page_id:
    type: string
    required: true
    description: "The page's id: the 32 hex digits that end its URL, with or without dashes."
execution:
  type: http
  method: GET
  url: https://api.notion.com/v1/pages/{page_id}/markdown
output_schema: {$ref: '../types.yaml#/$defs/PageMarkdown'}
examples:
  - name: Read a page
    params: {page_id: 01234567-89ab-4def-8123-456789abcdef}
