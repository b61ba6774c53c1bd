name: hubspot-create-order
description: Create an order in HubSpot. To set other properties too, use hubspot-create-record.
version: '1.0.0'
parameters:
  ordernumber: {type: string, required: true, minLength: 1, description: The order's number or name.}
  amount: {type: string, pattern: '^-?\d+(\.\d+)?$', description: 'Its total as decimal text, such as 59.97.'}
  currency: {type: string, pattern: '^[A-Z]{3}$', description: 'The ISO 4217 code of its currency, such as USD.'}
  orderdate: {type: string, format: date-time, description: 'When it was placed, in ISO 8601.'}
  status: {type: string, description: 'Its status in your shop, such as Paid.'}
execution:
  type: http
  method: POST
  url: https://api.hubapi.com/crm/objects/2026-09/orders
  body:
    properties:
      hs_order_name: '{ordernumber}'
      hs_total_price: '{amount}'
      hs_currency_code: '{currency}'
      hs_external_created_date: '{orderdate}'
      hs_external_order_status: '{status}'
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Add one
    params: {ordernumber: SO-1042, amount: '59.97', currency: USD}
