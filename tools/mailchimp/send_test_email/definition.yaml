name: mailchimp-send-test-email
description: Send a Mailchimp campaign to a few addresses as a test.
version: '1.0.0'
requires_approval: true
credentials: [MAILCHIMP_API_KEY, {name: MAILCHIMP_SERVER_PREFIX, secret: false}]
parameters:
  campaign_id: {type: string, required: true, description: The campaign's id.}
  test_emails: {type: array, items: {type: string}, required: true, minItems: 1, description: Who gets the test.}
  send_type: {type: string, enum: [html, plaintext], default: html, description: Which version to send.}
execution:
  type: function
  code: ./send_test_email.rs
  confirms: true
  timeout: 300000
