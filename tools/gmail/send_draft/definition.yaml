name: gmail-send-draft
description: Send a Gmail draft to the recipients that it names.
version: '1.0.0'
requires_approval: true
credentials: [GMAIL_ACCESS_TOKEN]
parameters:
  draftId: {type: string, required: true, description: "The draft's id, from gmail-create-draft."}
execution:
  type: function
  code: ./send_draft.rs
  confirms: true
  timeout: 300000
notes: {scopes: ['https://www.googleapis.com/auth/gmail.compose']}
output_schema: {$ref: '../types.yaml#/$defs/MessageId'}
examples:
  - name: Send a draft
    params: {draftId: r-123}
