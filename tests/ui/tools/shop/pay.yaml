name: pay
description: Pays.
parameters:
  method: {$ref: 'types.yaml#/$defs/Method', required: true}
execution: {type: http, method: POST, url: 'https://shop.example/pay', body: {method: '{method}'}}
output_schema: {$ref: 'types.yaml#/$defs/Payment'}
