name: list_folder
description: One page of a folder's messages, in the shape that `list_messages` describes.
parameters:
  folder: {type: string, required: true}
  search: {type: string}
  filter: {type: string}
  top: {type: number, format: integer}
  skip: {type: string}
  skiptoken: {type: string}
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/me/mailFolders/{folder}/messages
  query_params:
    $select: 'id,subject,receivedDateTime,bodyPreview,from,isRead,hasAttachments'
    $search: '{search}'
    $filter: '{filter}'
    $top: '{top}'
    $skip: '{skip}'
    $skiptoken: '{skiptoken}'
