name: get_campaign
description: Who a campaign is from, and who gets it.
parameters:
  campaign_id: {type: string, required: true}
execution:
  type: http
  method: GET
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/campaigns/{campaign_id}
output_schema:
  type: object
  properties:
    recipients:
      type: object
      properties:
        list_id: {type: string}
        list_name: {type: string}
        segment_text: {type: string}
        recipient_count: {type: integer}
    settings:
      type: object
      properties:
        subject_line: {type: string}
        from_name: {type: string}
        reply_to: {type: string}
    variate_settings:
      type: object
      properties:
        subject_lines: {type: array, items: {type: string}}
        from_names: {type: array, items: {type: string}}
        reply_to_addresses: {type: array, items: {type: string}}
