name: send
description: Send a campaign to its audience.
parameters:
  campaign_id: {type: string, required: true}
execution:
  type: http
  method: POST
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/campaigns/{campaign_id}/actions/send
