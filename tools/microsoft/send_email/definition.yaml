name: ms_send_email
description: Send a mail from the signed-in user's Outlook account. Success means that it was accepted for delivery.
version: '1.0.0'
requires_approval: true
credentials: [MICROSOFT_GRAPH_ACCESS_TOKEN]
parameters:
  to: {type: array, items: {type: string}, required: true, minItems: 1, description: The recipients' addresses.}
  subject: {type: string, required: true, description: The subject.}
  body: {type: string, required: true, description: What the mail says.}
  body_type: {type: string, enum: [text, html], default: text, description: How `body` is written.}
  cc: {type: array, items: {type: string}, description: Who gets a copy.}
  bcc: {type: array, items: {type: string}, description: Who gets a copy that the others do not see.}
execution:
  type: function
  code: ./send_email.rs
  timeout: 300000
notes: {scopes: [Mail.Send]}
output_schema:
  type: object
  required: [sent]
  properties:
    sent: {type: boolean}
examples:
  - name: A short note
    params: {to: [ada@example.com], subject: Lunch, body: 'Is noon good?'}
