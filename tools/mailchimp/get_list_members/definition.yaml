name: mailchimp-get-list-members
description: List the members of a Mailchimp audience.
version: '1.0.0'
parameters:
  list_id: {type: string, required: true, description: "The audience's id, from mailchimp-get-lists."}
  status:
    type: string
    enum: [subscribed, unsubscribed, pending, cleaned, transactional, archived]
    description: Only the members in this state.
  since_last_changed: {type: string, format: date-time, description: 'Only those changed after this time, in ISO 8601.'}
  count: {type: number, format: integer, min: 1, max: 1000, default: 10, description: How many to return.}
  offset: {type: number, format: integer, min: 0, default: 0, description: How many to skip.}
execution:
  type: http
  method: GET
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/lists/{list_id}/members
  query_params:
    status: '{status}'
    since_last_changed: '{since_last_changed}'
    count: '{count}'
    offset: '{offset}'
    exclude_fields: '_links,members._links'
  pagination: {type: offset, parameter: offset, items: /members, total: /total_items}
output_schema:
  type: object
  required: [members, total_items]
  properties:
    members: {type: array, items: {$ref: '../types.yaml#/$defs/Member'}}
    total_items: {type: integer}
