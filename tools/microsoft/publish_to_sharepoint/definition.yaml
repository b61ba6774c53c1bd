name: ms_publish_to_sharepoint
description: Create a SharePoint page with one block of text, and publish it to everyone who can see the site.
version: '1.0.0'
requires_approval: true
credentials: [MICROSOFT_GRAPH_ACCESS_TOKEN]
parameters:
  site_id: {type: string, required: true, description: "The SharePoint site's id, from ms_search_sites."}
  title:
    type: string
    required: true
    minLength: 1
    maxLength: 255
    description: The page's title, from which its address is made.
  content: {type: string, required: true, description: What the page says.}
  content_type: {type: string, enum: [html, text], default: html, description: How `content` is written.}
  publish: {type: boolean, default: true, description: 'If false, the page stays a draft.'}
execution:
  type: function
  code: ./publish_to_sharepoint.rs
  timeout: 300000
notes: {scopes: [Sites.ReadWrite.All]}
output_schema:
  type: object
  required: [page_id, published]
  properties:
    page_id: {type: string}
    web_url: {type: string}
    published: {type: boolean}
