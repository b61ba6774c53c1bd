name: create_page
description: Create a draft page.
parameters:
  site_id: {type: string, required: true}
  name: {type: string, required: true}
  title: {type: string, required: true}
  html: {type: string, required: true}
execution:
  type: http
  method: POST
  url: https://graph.microsoft.com/v1.0/sites/{site_id}/pages
  body:
    '@odata.type': '#microsoft.graph.sitePage'
    name: '{name}'
    title: '{title}'
    pageLayout: article
    canvasLayout:
      horizontalSections:
        - id: '1'
          layout: oneColumn
          emphasis: none
          columns:
            - id: '1'
              width: 12
              webparts: [{'@odata.type': '#microsoft.graph.textWebPart', innerHtml: '{html}'}]
output_schema:
  type: object
  required: [id]
  properties:
    id: {type: string}
    webUrl: {type: string}
