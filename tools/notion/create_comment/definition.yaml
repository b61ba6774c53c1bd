name: notion_create_comment
description: >-
  Comment on a Notion page or block (give parent), or reply in a discussion (give discussion_id). Write it as markdown
  or rich_text.
version: '1.0.0'
parameters:
  parent:
    type: object
    description: What to comment on. Give one id.
    properties:
      page_id: {type: string}
      block_id: {type: string}
      type: {type: string, enum: [page_id, block_id], description: Which of them is given. It may be left out.}
  discussion_id: {type: string, description: 'The discussion to reply in, from notion_list_comments.'}
  markdown: {type: string, description: 'The comment, in inline Markdown.'}
  rich_text:
    type: array
    items: {type: object}
    maxItems: 100
    description: 'The comment as rich text, such as [{"text": {"content": "Agreed"}}].'
  attachments:
    type: array
    items:
      type: object
      properties:
        file_upload_id: {type: string, required: true}
        type: {type: string, enum: [file_upload]}
    maxItems: 3
    description: Files that were uploaded to Notion.
  display_name:
    type: object
    description: >-
      The author that is shown: {"type": "integration"}, {"type": "user"} or {"type": "custom", "custom": {"name":
      "..."}}.
execution:
  type: http
  method: POST
  url: https://api.notion.com/v1/comments
  body:
    parent: '{parent}'
    discussion_id: '{discussion_id}'
    markdown: '{markdown}'
    rich_text: '{rich_text}'
    attachments: '{attachments}'
    display_name: '{display_name}'
output_schema: {$ref: '../types.yaml#/$defs/Comment'}
examples:
  - name: Comment on a page
    params: {parent: {page_id: 01234567-89ab-4def-8123-456789abcdef}, rich_text: [{text: {content: Agreed}}]}
  - name: Reply with a file
    params:
      discussion_id: 01234567-89ab-4def-8123-456789abcdef
      markdown: See **this**.
      attachments: [{file_upload_id: 01234567-89ab-4def-8123-456789abcdef}]
      display_name: {type: integration}
