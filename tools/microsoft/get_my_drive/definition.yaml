name: ms_get_my_drive
description: Get the id of the signed-in user's OneDrive.
version: '1.0.0'
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/me/drive
  query_params: {$select: 'id,name,driveType,webUrl'}
notes: {scopes: [Files.Read]}
output_schema: {$ref: '../types.yaml#/$defs/Drive'}
