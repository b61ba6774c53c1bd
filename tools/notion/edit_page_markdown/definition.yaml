name: notion_edit_page_markdown
description: >-
  Edit a Notion page's content by replacing pieces of its Markdown. Read it first with notion_get_page_markdown.
version: '1.0.0'
requires_approval: true
parameters:
  page_id:
    type: string
    required: true
    description: "The page's id: the 32 hex digits that end its URL, with or without dashes."
  edits:
    type: array
    required: true
    items:
      type: object
      properties:
        old_str: {type: string, required: true, minLength: 1, description: The exact text to find.}
        new_str: {type: string, required: true, description: What replaces it.}
        replace_all_matches: {type: boolean, description: Whether it may stand in more than one place.}
    minItems: 1
    maxItems: 100
    description: The replacements.
execution:
  type: http
  method: PATCH
  url: https://api.notion.com/v1/pages/{page_id}/markdown
  body: {type: update_content, update_content: {content_updates: '{edits}'}}
output_schema: {$ref: '../types.yaml#/$defs/PageMarkdown'}
examples:
  - name: Move a date
    params: {page_id: 01234567-89ab-4def-8123-456789abcdef, edits: [{old_str: Due in May, new_str: Due in June}]}
