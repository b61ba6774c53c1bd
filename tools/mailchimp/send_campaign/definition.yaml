name: mailchimp-send-campaign
description: Send a Mailchimp campaign to its whole audience now. This can't be undone.
version: '1.0.0'
requires_approval: true
credentials: [MAILCHIMP_API_KEY, {name: MAILCHIMP_SERVER_PREFIX, secret: false}]
parameters:
  campaign_id: {type: string, required: true, description: The campaign's id.}
execution:
  type: function
  code: ./send_campaign.rs
  confirms: true
  timeout: 300000
