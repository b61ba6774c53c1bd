name: send_mail
description: Send a message and keep a copy.
parameters:
  subject: {type: string, required: true}
  body: {type: string, required: true}
  body_type: {type: string, example: html}
  to: {type: array}
  cc: {type: array}
  bcc: {type: array}
execution:
  type: http
  method: POST
  url: https://graph.microsoft.com/v1.0/me/sendMail
  body:
    message:
      subject: '{subject}'
      body: {contentType: '{body_type}', content: '{body}'}
      toRecipients: '{to}'
      ccRecipients: '{cc}'
      bccRecipients: '{bcc}'
examples:
  - name: With copies
    params:
      subject: Lunch
      body: At noon.
      to: &someone [{emailAddress: {address: ada@example.com}}]
      cc: *someone
      bcc: *someone
