name: mailchimp-get-lists
description: List the Mailchimp account's audiences.
version: '1.0.0'
parameters:
  count: {type: number, format: integer, min: 1, max: 1000, default: 10, description: How many to return.}
  offset: {type: number, format: integer, min: 0, default: 0, description: How many to skip.}
execution:
  type: http
  method: GET
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/lists
  query_params: {count: '{count}', offset: '{offset}', exclude_fields: '_links,lists._links'}
  pagination: {type: offset, parameter: offset, items: /lists, total: /total_items}
output_schema:
  type: object
  required: [lists, total_items]
  properties:
    lists: {type: array, items: {$ref: '../types.yaml#/$defs/Audience'}}
    total_items: {type: integer}
