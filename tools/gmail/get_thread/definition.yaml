name: gmail-get-thread
description: >-
  List the messages of a Gmail conversation, with the start of each. Read one in full with gmail-read-message.
version: '1.0.0'
parameters:
  threadId: {type: string, required: true, description: The conversation's id.}
  format:
    type: string
    enum: [full, metadata, minimal]
    default: metadata
    description: full has every part, metadata the headers, and minimal the labels.
  metadataHeaders:
    type: array
    items: {type: string}
    style: repeat
    description: With format metadata, the only headers to return, such as From and Subject.
execution:
  type: http
  method: GET
  url: https://gmail.googleapis.com/gmail/v1/users/me/threads/{threadId}
  query_params: {format: '{format}', metadataHeaders: '{metadataHeaders}'}
notes: {scopes: ['https://www.googleapis.com/auth/gmail.readonly']}
output_schema: {$ref: '../types.yaml#/$defs/Thread'}
examples:
  - name: Who said what
    params: {threadId: 19b7a1c2d3e4f5a6, metadataHeaders: [From, Date]}
