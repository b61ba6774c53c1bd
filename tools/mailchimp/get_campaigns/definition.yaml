name: mailchimp-get-campaigns
description: List the Mailchimp account's campaigns, newest first.
version: '1.0.0'
parameters:
  status:
    type: string
    enum: [save, paused, schedule, sending, sent]
    description: Only those in this state. `save` is a draft.
  list_id: {type: string, description: Only those for this audience.}
  count: {type: number, format: integer, min: 1, max: 1000, default: 10, description: How many to return.}
  offset: {type: number, format: integer, min: 0, default: 0, description: How many to skip.}
execution:
  type: http
  method: GET
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/campaigns
  query_params:
    status: '{status}'
    list_id: '{list_id}'
    count: '{count}'
    offset: '{offset}'
    sort_field: create_time
    sort_dir: DESC
    exclude_fields: '_links,campaigns._links'
  pagination: {type: offset, parameter: offset, items: /campaigns, total: /total_items}
output_schema:
  type: object
  required: [campaigns, total_items]
  properties:
    campaigns: {type: array, items: {$ref: '../types.yaml#/$defs/Campaign'}}
    total_items: {type: integer}
