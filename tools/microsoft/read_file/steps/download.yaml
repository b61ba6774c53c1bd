name: download
description: A file's bytes, which come from another host by a redirect.
parameters:
  drive_id: {type: string, required: true}
  item_id: {type: string, required: true}
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/drives/{drive_id}/items/{item_id}/content
  timeout: 120000
