name: gmail-send-raw-email
description: >-
  Send a mail that is already written out in MIME, such as one with attachments. Its own headers name the recipients.
  For other mail, use gmail-send-email.
version: '1.0.0'
requires_approval: true
credentials: [GMAIL_ACCESS_TOKEN]
parameters:
  raw:
    type: string
    required: true
    pattern: ^[A-Za-z0-9_-]+={0,2}$
    description: The whole RFC 2822 message, in base64url.
  threadId: {type: string, description: "For a reply, the original's threadId. Its subject must match too."}
execution:
  type: function
  code: ./send_raw_email.rs
  confirms: true
  timeout: 300000
notes: {scopes: ['https://www.googleapis.com/auth/gmail.send']}
output_schema: {$ref: '../types.yaml#/$defs/MessageId'}
examples:
  - name: A minimal message
    params: {raw: VG86IHRlYW1AZXhhbXBsZS5jb20NCg0KSGk}
