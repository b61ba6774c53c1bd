name: mailchimp-send-campaign
description: Send a Mailchimp campaign to its whole audience now. This can't be undone.
version: '1.0.0'
requires_approval: true
parameters:
  campaign_id: {type: string, required: true, description: The campaign's id.}
execution:
  type: http
  method: POST
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/campaigns/{campaign_id}/actions/send
