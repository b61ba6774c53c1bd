name: gmail-trash-message
description: Move a Gmail message to the trash, from which a person can restore it for 30 days.
version: '1.0.0'
requires_approval: true
idempotent: true
parameters:
  messageId: {type: string, required: true, description: "The message's id, from gmail-list-messages."}
execution:
  type: http
  method: POST
  url: https://gmail.googleapis.com/gmail/v1/users/me/messages/{messageId}/trash
notes: {scopes: ['https://www.googleapis.com/auth/gmail.modify']}
output_schema: {$ref: '../types.yaml#/$defs/MessageId'}
examples:
  - name: Throw away
    params: {messageId: 19b7a1c2d3e4f5a6}
