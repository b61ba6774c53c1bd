name: notion_create_page
description: >-
  Create a Notion page under another page, or a row in a data source. Give its content as one of markdown, children and
  template.
version: '1.0.0'
parameters:
  parent:
    type: object
    required: true
    description: Where it goes. Give one id.
    properties:
      page_id: {type: string}
      data_source_id: {type: string}
      database_id: {type: string, description: Only for a database with one data source.}
      workspace:
        type: boolean
        description: True for a private page at the top level, which only public integrations can make.
      type:
        type: string
        enum: [page_id, data_source_id, database_id, workspace]
        description: Which of them is given. It may be left out.
  properties:
    type: object
    description: >-
      Values by property name, such as {"Status": {"status": {"name": "Done"}}}. The title is {"title": {"title":
      [{"text": {"content": "Plan"}}]}}.
  markdown: {type: string, description: 'The content, in Markdown.'}
  children: {type: array, items: {type: object}, maxItems: 100, description: 'The content, as block objects.'}
  icon: {type: object, description: 'Such as {"emoji": "📌"} or {"external": {"url": "https://example.com/a.png"}}.'}
  cover: {type: object, description: 'The picture at the top, as {"external": {"url": "https://example.com/a.png"}}.'}
  template:
    type: object
    description: One of its data source's templates to apply.
    properties:
      type: {type: string, required: true, enum: [none, default, template_id]}
      template_id: {type: string, description: 'With type template_id, which one.'}
      timezone: {type: string, description: 'The zone for the dates that it fills in, such as Europe/Oslo.'}
  position:
    type: object
    description: >-
      Where it goes in a parent page: {"type": "page_start"}, or {"type": "after_block", "after_block": {"id": "..."}}.
      The end if left out.
execution:
  type: http
  method: POST
  url: https://api.notion.com/v1/pages
  body:
    parent: '{parent}'
    properties: '{properties}'
    markdown: '{markdown}'
    children: '{children}'
    icon: '{icon}'
    cover: '{cover}'
    template: '{template}'
    position: '{position}'
output_schema: {$ref: '../types.yaml#/$defs/Page'}
examples:
  - name: A page from Markdown
    params:
      parent: {page_id: 01234567-89ab-4def-8123-456789abcdef}
      properties: {title: {title: [{text: {content: Plan}}]}}
      markdown: "## Goals\n\nShip it."
      position: {type: page_start}
      icon: {emoji: 📌}
      cover: {external: {url: 'https://example.com/a.png'}}
  - name: A row from blocks
    params:
      parent: {data_source_id: 01234567-89ab-4def-8123-456789abcdef}
      properties: {title: {title: [{text: {content: Plan}}]}}
      children: [{paragraph: {rich_text: [{text: {content: Ship it.}}]}}]
  - name: A row from a template
    params: {parent: {data_source_id: 01234567-89ab-4def-8123-456789abcdef}, template: {type: default}}
