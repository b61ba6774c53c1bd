name: mailchimp-get-send-checklist
description: Find out whether a Mailchimp campaign is ready to send, and if not, what it lacks.
version: '1.0.0'
parameters:
  campaign_id: {type: string, required: true, description: The campaign's id.}
execution:
  type: http
  method: GET
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/campaigns/{campaign_id}/send-checklist
output_schema:
  type: object
  required: [is_ready, items]
  properties:
    is_ready: {type: boolean}
    items:
      type: array
      items:
        type: object
        properties:
          type: {type: string}
          heading: {type: string}
          details: {type: string}
