name: get_content
description: What a campaign says.
parameters:
  campaign_id: {type: string, required: true}
execution:
  type: http
  method: GET
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/campaigns/{campaign_id}/content
output_schema:
  type: object
  properties:
    plain_text: {type: string}
    html: {type: string}
    variate_contents:
      type: array
      items:
        type: object
        properties:
          plain_text: {type: string}
          html: {type: string}
