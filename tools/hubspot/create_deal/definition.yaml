name: hubspot-create-deal
description: Create a deal in HubSpot. To set other properties too, use hubspot-create-record.
version: '1.0.0'
parameters:
  dealname: {type: string, required: true, minLength: 1, description: The deal's name.}
  dealstage: {type: string, required: true, description: 'The id of its stage, from hubspot-list-pipelines.'}
  pipeline: {type: string, description: "The id of the stage's pipeline, if it is not the default one."}
  amount: {type: string, pattern: '^-?\d+(\.\d+)?$', description: 'Its value as decimal text, such as 1500.00.'}
  closedate: {type: string, format: date-time, description: 'When it should close, in ISO 8601.'}
execution:
  type: http
  method: POST
  url: https://api.hubapi.com/crm/objects/2026-09/0-3
  body:
    properties:
      dealname: '{dealname}'
      dealstage: '{dealstage}'
      pipeline: '{pipeline}'
      amount: '{amount}'
      closedate: '{closedate}'
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Add one
    params: {dealname: Renewal, dealstage: appointmentscheduled, amount: '1500.00'}
