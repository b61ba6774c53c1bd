name: gmail-list-messages
description: 'Search or list Gmail messages. It returns only their ids: read each with gmail-read-message.'
version: '1.0.0'
parameters:
  query:
    type: string
    description: A search as in Gmail's search box, such as from:jo@example.com is:unread newer_than:7d.
  maxResults:
    type: number
    format: integer
    min: 1
    max: 500
    description: The most messages on a page. 100 if left out.
  pageToken: {type: string, description: The previous page's nextPageToken.}
  includeSpamTrash: {type: boolean, description: Whether to include spam and trash.}
  labelIds:
    type: array
    items: {type: string}
    style: repeat
    description: Only messages that have all of these label ids, such as INBOX and UNREAD.
execution:
  type: http
  method: GET
  url: https://gmail.googleapis.com/gmail/v1/users/me/messages
  query_params:
    q: '{query}'
    maxResults: '{maxResults}'
    pageToken: '{pageToken}'
    includeSpamTrash: '{includeSpamTrash}'
    labelIds: '{labelIds}'
  pagination: {type: cursor, items: /messages, next: /nextPageToken, parameter: pageToken}
notes: {scopes: ['https://www.googleapis.com/auth/gmail.readonly']}
output_schema:
  type: object
  properties:
    messages: {type: array, items: {$ref: '../types.yaml#/$defs/MessageId'}}
    nextPageToken: {type: string}
    resultSizeEstimate: {type: integer}
examples:
  - name: Unread in the inbox
    params: {labelIds: [INBOX, UNREAD]}
