name: hubspot-create-product
description: Create a product in HubSpot. To set other properties too, use hubspot-create-record.
version: '1.0.0'
parameters:
  name: {type: string, required: true, minLength: 1, description: The product's name.}
  description: {type: string, description: More about it.}
  price: {type: string, pattern: '^-?\d+(\.\d+)?$', description: 'The price of one, as decimal text such as 19.99.'}
  hs_sku: {type: string, description: 'Its stock code, which no other product may have.'}
execution:
  type: http
  method: POST
  url: https://api.hubapi.com/crm/objects/2026-09/products
  body: {properties: {name: '{name}', description: '{description}', price: '{price}', hs_sku: '{hs_sku}'}}
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Add one
    params: {name: Seat, price: '19.99'}
