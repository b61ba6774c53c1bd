name: hubspot-create-line-item
description: >-
  Create a line item in HubSpot. Link it to its deal or invoice with hubspot-associate-records. To set other properties
  too, use hubspot-create-record.
version: '1.0.0'
parameters:
  name: {type: string, description: What is being sold.}
  quantity: {type: string, pattern: '^-?\d+(\.\d+)?$', description: 'How many, as decimal text.'}
  price: {type: string, pattern: '^-?\d+(\.\d+)?$', description: 'The price of one, as decimal text such as 19.99.'}
  description: {type: string, description: More about it.}
  hs_product_id: {type: string, description: The product whose details it starts from.}
execution:
  type: http
  method: POST
  url: https://api.hubapi.com/crm/objects/2026-09/line_items
  body:
    properties:
      name: '{name}'
      quantity: '{quantity}'
      price: '{price}'
      description: '{description}'
      hs_product_id: '{hs_product_id}'
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Add one
    params: {name: Seat, quantity: '3', price: '19.99'}
