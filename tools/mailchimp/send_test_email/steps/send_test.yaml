name: send_test
description: Send a campaign to a few addresses.
parameters:
  campaign_id: {type: string, required: true}
  test_emails: {type: array, items: {type: string}, required: true}
  send_type: {type: string, example: html}
execution:
  type: http
  method: POST
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/campaigns/{campaign_id}/actions/test
  body: {test_emails: '{test_emails}', send_type: '{send_type}'}
