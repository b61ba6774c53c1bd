name: publish_page
description: Publish a page.
parameters:
  site_id: {type: string, required: true}
  page_id: {type: string, required: true}
execution:
  type: http
  method: POST
  url: https://graph.microsoft.com/v1.0/sites/{site_id}/pages/{page_id}/microsoft.graph.sitePage/publish
