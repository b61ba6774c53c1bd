name: gmail-send-email
description: >-
  Send a mail from the Gmail account at once. To reply, also give threadId, in_reply_to and references, which
  gmail-read-message returns.
version: '1.0.0'
requires_approval: true
parameters:
  to:
    type: string
    required: true
    minLength: 1
    description: Addresses separated by commas, each as jo@example.com or Jo <jo@example.com>.
  subject: {type: string, required: true, description: The subject line.}
  body: {type: string, required: true, description: 'The text, or with isHtml the HTML.'}
  cc: {type: string, description: Addresses that get a copy.}
  bcc: {type: string, description: Addresses that get a hidden copy.}
  isHtml: {type: boolean, default: false, description: Whether body is HTML.}
  from: {type: string, description: One of the account's send-as addresses. Its own if left out.}
  reply_to: {type: string, description: Where replies should go.}
  threadId: {type: string, description: "For a reply, the original's threadId. Its subject must match too."}
  in_reply_to: {type: string, description: "For a reply, the original's Message-ID header."}
  references: {type: string, description: "For a reply, the original's References header and then its Message-ID."}
execution:
  type: http
  method: POST
  url: https://gmail.googleapis.com/gmail/v1/users/me/messages/send
  parameter_encoding:
    - source: [to, subject, body, cc, bcc, isHtml, from, reply_to, in_reply_to, references]
      target: raw
      encoding: mime_rfc2822_base64url
  body: {raw: '{raw}', threadId: '{threadId}'}
notes: {scopes: ['https://www.googleapis.com/auth/gmail.send']}
output_schema: {$ref: '../types.yaml#/$defs/MessageId'}
examples:
  - name: Announce in HTML
    params:
      to: team@example.com
      subject: 1.4.0 is out
      body: '<h1>1.4.0</h1>'
      isHtml: true
      cc: Lead <lead@example.com>
