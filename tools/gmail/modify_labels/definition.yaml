name: gmail-modify-labels
description: Add and remove a Gmail message's labels. Removing UNREAD marks it as read, and removing INBOX archives it.
version: '1.0.0'
requires_approval: model
idempotent: true
parameters:
  messageId: {type: string, required: true, description: "The message's id, from gmail-list-messages."}
  addLabelIds:
    type: array
    # Gmail erases what is labelled TRASH or SPAM, which must not happen without approval.
    items: {type: string, pattern: '^(INBOX|UNREAD|STARRED|IMPORTANT|.+_.+)$', example: STARRED}
    maxItems: 100
    description: The ids of the labels to add, other than TRASH and SPAM. To throw a message away, use gmail-trash-message.
  removeLabelIds: {type: array, items: {type: string}, maxItems: 100, description: The ids of the labels to remove.}
execution:
  type: http
  method: POST
  url: https://gmail.googleapis.com/gmail/v1/users/me/messages/{messageId}/modify
  body: {addLabelIds: '{addLabelIds}', removeLabelIds: '{removeLabelIds}'}
notes: {scopes: ['https://www.googleapis.com/auth/gmail.modify']}
output_schema: {$ref: '../types.yaml#/$defs/MessageId'}
examples:
  - name: Archive as read
    params: {messageId: 19b7a1c2d3e4f5a6, removeLabelIds: [INBOX, UNREAD]}
