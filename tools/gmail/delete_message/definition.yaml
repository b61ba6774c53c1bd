name: gmail-delete-message
description: >-
  Delete a Gmail message for good, skipping the trash. It needs full access to the mailbox; prefer gmail-trash-message.
version: '1.0.0'
requires_approval: true
parameters:
  messageId: {type: string, required: true, description: "The message's id, from gmail-list-messages."}
execution:
  type: http
  method: DELETE
  url: https://gmail.googleapis.com/gmail/v1/users/me/messages/{messageId}
error_handling: {retry: 2, retry_on_status: [429]}
notes: {scopes: ['https://mail.google.com/']}
examples:
  - name: Delete
    params: {messageId: 19b7a1c2d3e4f5a6}
