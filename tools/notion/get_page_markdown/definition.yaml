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
output_schema:
  type: object
  properties:
    markdown: {type: string}
    truncated: {type: boolean, description: Whether some blocks were left out.}
    unknown_block_ids:
      type: array
      description: The blocks that were left out. Each can be read as a page_id.
      items: {type: string}
examples:
  - name: Read a page
    params: {page_id: 01234567-89ab-4def-8123-456789abcdef}
