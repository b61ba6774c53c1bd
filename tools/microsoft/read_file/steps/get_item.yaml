name: get_item
description: A file's name, size and type.
parameters:
  drive_id: {type: string, required: true}
  item_id: {type: string, required: true}
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/drives/{drive_id}/items/{item_id}
  query_params: {$select: 'name,size,file'}
output_schema:
  type: object
  properties:
    name: {type: string}
    size: {type: integer}
    file:
      type: object
      properties:
        mimeType: {type: string}
