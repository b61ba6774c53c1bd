name: gmail-get-message
description: >-
  Get a Gmail message's headers and MIME parts, with the ids of its attachments. Bodies are in base64url: to read the
  text, use gmail-read-message.
version: '1.0.0'
parameters:
  messageId: {type: string, required: true, description: "The message's id, from gmail-list-messages."}
  format:
    type: string
    enum: [full, metadata, minimal, raw]
    default: full
    description: full has every part, metadata the headers, minimal the labels, and raw the whole message in base64url.
  metadataHeaders:
    type: array
    items: {type: string}
    style: repeat
    description: With format metadata, the only headers to return, such as From and Subject.
execution:
  type: http
  method: GET
  url: https://gmail.googleapis.com/gmail/v1/users/me/messages/{messageId}
  query_params: {format: '{format}', metadataHeaders: '{metadataHeaders}'}
notes: {scopes: ['https://www.googleapis.com/auth/gmail.readonly']}
output_schema: {$ref: '../types.yaml#/$defs/Message'}
examples:
  - name: Sender and subject
    params: {messageId: 19b7a1c2d3e4f5a6, format: metadata, metadataHeaders: [From, Subject]}
