name: mailchimp-send-test-email
description: Send a Mailchimp campaign to a few addresses as a test.
version: '1.0.0'
requires_approval: true
parameters:
  campaign_id: {type: string, required: true, description: The campaign's id.}
  test_emails: {type: array, items: {type: string}, required: true, minItems: 1, description: Who gets the test.}
  send_type: {type: string, enum: [html, plaintext], default: html, description: Which version to send.}
execution:
  type: http
  method: POST
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/campaigns/{campaign_id}/actions/test
  body: {test_emails: '{test_emails}', send_type: '{send_type}'}
