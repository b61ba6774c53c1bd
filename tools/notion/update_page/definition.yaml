name: notion_update_page
description: >-
  Change a Notion page's properties, icon or cover, move it to the trash or restore it. What is left out stays as it is.
version: '1.0.0'
requires_approval: true
parameters:
  page_id:
    type: string
    required: true
    description: "The page's id: the 32 hex digits that end its URL, with or without dashes."
  properties:
    type: object
    description: >-
      Values by property name, such as {"Status": {"status": {"name": "Done"}}}. The title is {"title": {"title":
      [{"text": {"content": "Plan"}}]}}.
  icon: {type: object, description: 'Such as {"emoji": "📌"} or {"external": {"url": "https://example.com/a.png"}}.'}
  cover: {type: object, description: 'The picture at the top, as {"external": {"url": "https://example.com/a.png"}}.'}
  is_locked: {type: boolean, description: Whether people are kept from editing it in Notion.}
  template:
    type: object
    description: One of its data source's templates to apply.
    properties:
      type: {type: string, required: true, enum: [default, template_id]}
      template_id: {type: string, description: 'With type template_id, which one.'}
      timezone: {type: string, description: 'The zone for the dates that it fills in, such as Europe/Oslo.'}
  erase_content: {type: boolean, description: "Whether to delete all of its content, which the API can't undo."}
  in_trash: {type: boolean, description: 'True to move it to the trash, false to restore it.'}
execution:
  type: http
  method: PATCH
  url: https://api.notion.com/v1/pages/{page_id}
  body:
    properties: '{properties}'
    icon: '{icon}'
    cover: '{cover}'
    is_locked: '{is_locked}'
    template: '{template}'
    erase_content: '{erase_content}'
    in_trash: '{in_trash}'
output_schema: {$ref: '../types.yaml#/$defs/Page'}
examples:
  - name: Mark as done
    params:
      page_id: 01234567-89ab-4def-8123-456789abcdef
      properties: {Status: {status: {name: Done}}}
      icon: {emoji: 📌}
      cover: {external: {url: 'https://example.com/a.png'}}
  - name: Start again from a template
    params: {page_id: 01234567-89ab-4def-8123-456789abcdef, template: {type: default}, erase_content: true}
