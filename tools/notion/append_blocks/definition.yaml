name: notion_append_blocks
description: Add blocks at the end of a Notion page or block.
version: '1.0.0'
parameters:
  block_id: {type: string, required: true, description: The id of a page or block.}
  children:
    type: array
    required: true
    items: {type: object}
    minItems: 1
    maxItems: 100
    description: 'Block objects, such as {"paragraph": {"rich_text": [{"text": {"content": "Hello"}}]}}.'
execution:
  type: http
  method: PATCH
  url: https://api.notion.com/v1/blocks/{block_id}/children
  body: {children: '{children}'}
output_schema:
  type: object
  required: [results]
  properties:
    results:
      type: array
      items:
        type: object
        required: [id]
        properties:
          id: {type: string}
examples:
  - name: Add a paragraph
    params:
      block_id: 01234567-89ab-4def-8123-456789abcdef
      children: [{paragraph: {rich_text: [{text: {content: Ship it.}}]}}]
