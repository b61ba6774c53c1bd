name: list_messages
description: One page of messages.
parameters:
  search: {type: string}
  filter: {type: string}
  top: {type: number, format: integer}
  skip: {type: string}
  skiptoken: {type: string}
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/me/messages
  query_params:
    $select: 'id,subject,receivedDateTime,bodyPreview,from,isRead,hasAttachments'
    $search: '{search}'
    $filter: '{filter}'
    $top: '{top}'
    $skip: '{skip}'
    $skiptoken: '{skiptoken}'
output_schema:
  type: object
  required: [value]
  properties:
    value:
      type: array
      items:
        type: object
        required: [id]
        properties:
          id: {type: string}
          subject: {type: string}
          receivedDateTime: {type: string}
          bodyPreview: {type: string}
          from:
            type: object
            properties:
              emailAddress:
                type: object
                properties:
                  name: {type: string}
                  address: {type: string}
          isRead: {type: boolean}
          hasAttachments: {type: boolean}
    '@odata.nextLink': {type: string}
