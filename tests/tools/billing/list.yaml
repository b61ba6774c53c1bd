name: billing_list
description: Pages of a shared type.
parameters:
  status: {$ref: 'types.yaml#/$defs/Status'}
  cursor: {type: string}
execution:
  type: http
  method: GET
  url: https://api.example/payments
  query_params: {status: '{status}', cursor: '{cursor}'}
  pagination: {type: cursor, parameter: cursor, next: /next, items: /data}
output_schema:
  type: object
  required: [data]
  properties:
    data: {type: array, items: {$ref: 'types.yaml#/$defs/Payment'}}
    next: {type: string}
