name: upload
description: Upload a file in one request.
idempotent: false
parameters:
  drive_id: {type: string, required: true}
  parent_id: {type: string, required: true}
  filename: {type: string, required: true}
  conflict: {type: string, required: true}
  content: {type: string, format: binary, required: true, example: aGk=}
execution:
  type: http
  method: PUT
  url: https://graph.microsoft.com/v1.0/drives/{drive_id}/items/{parent_id}:/{filename}:/content
  query_params:
    '@microsoft.graph.conflictBehavior': '{conflict}'
  body: '{content}'
  timeout: 120000
output_schema:
  type: object
  required: [id]
  properties:
    id: {type: string}
    name: {type: string}
    webUrl: {type: string}
    size: {type: integer}
