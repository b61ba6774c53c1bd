name: gmail-send-draft
description: Send a Gmail draft to the recipients that it names.
version: '1.0.0'
requires_approval: true
parameters:
  draftId: {type: string, required: true, description: "The draft's id, from gmail-create-draft."}
execution:
  type: http
  method: POST
  url: https://gmail.googleapis.com/gmail/v1/users/me/drafts/send
  body: {id: '{draftId}'}
notes: {scopes: ['https://www.googleapis.com/auth/gmail.compose']}
output_schema:
  type: object
  properties:
    id: {type: string}
    threadId: {type: string}
    labelIds: {type: array, items: {type: string}}
examples:
  - name: Send a draft
    params: {draftId: r-123}
