name: reserve_upload
description: Get the URL that a file's bytes are sent to.
version: '1.0.0'
idempotent: true
parameters:
  filename: {type: string, required: true, description: The file's name.}
  length: {type: number, format: integer, required: true, description: Its size in bytes.}
execution:
  type: http
  method: POST
  url: https://slack.com/api/files.getUploadURLExternal
  headers: {Content-Type: application/x-www-form-urlencoded}
  body: {filename: '{filename}', length: '{length}'}
notes: {scopes: ['files:write']}
output_schema:
  type: object
  required: [upload_url, file_id]
  properties:
    upload_url: {type: string}
    file_id: {type: string}
