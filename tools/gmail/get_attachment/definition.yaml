name: gmail-get-attachment
description: Download an attachment of a Gmail message. Its bytes are in base64url.
version: '1.0.0'
parameters:
  messageId: {type: string, required: true, description: "The message's id, from gmail-list-messages."}
  attachmentId:
    type: string
    required: true
    description: The attachmentId of a part's body, from gmail-get-message.
execution:
  type: http
  method: GET
  url: https://gmail.googleapis.com/gmail/v1/users/me/messages/{messageId}/attachments/{attachmentId}
notes: {scopes: ['https://www.googleapis.com/auth/gmail.readonly']}
output_schema: {$ref: '../types.yaml#/$defs/Body'}
examples:
  - name: Download
    params: {messageId: 19b7a1c2d3e4f5a6, attachmentId: ANGjdJ8}
