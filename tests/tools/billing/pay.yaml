name: billing_pay
description: Shared types, in and out.
parameters:
  method: {$ref: 'types.yaml#/$defs/Method', required: true}
  version: {const: 2, required: true}
  payer: {$ref: 'types.yaml#/$defs/Payer'}
  rule: {$ref: 'types.yaml#/$defs/Rule'}
  account: {$ref: 'types.yaml#/$defs/Account'}
  outline: {$ref: 'types.yaml#/$defs/Outline'}
  limits: {type: object, additionalProperties: {type: integer}}
  source: {type: string, format: ipv4}
  pet: {$ref: '#/$defs/Pet'}
execution:
  type: http
  method: POST
  url: https://api.example/payments
  body:
    method: '{method}'
    version: '{version}'
    payer: '{payer}'
    rule: '{rule}'
    account: '{account}'
    outline: '{outline}'
    limits: '{limits}'
    source: '{source}'
    pet: '{pet}'
output_schema: {$ref: 'types.yaml#/$defs/Payment'}
$defs:
  Pet:
    description: Forms that their names select.
    oneOf: [{$ref: '#/$defs/Cat'}, {$ref: '#/$defs/Dog'}]
    discriminator: {propertyName: species}
  Cat: {type: object, properties: {species: {type: string}, name: {type: string}}}
  Dog: {type: object, properties: {species: {type: string}, name: {type: string}}}
