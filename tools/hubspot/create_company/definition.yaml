name: hubspot-create-company
description: Create a company in HubSpot. To set other properties too, use hubspot-create-record.
version: '1.0.0'
parameters:
  name: {type: string, required: true, minLength: 1, description: The company's name.}
  domain: {type: string, description: 'Its web domain, such as example.com.'}
execution:
  type: http
  method: POST
  url: https://api.hubapi.com/crm/objects/2026-09/companies
  body: {properties: {name: '{name}', domain: '{domain}'}}
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Add one
    params: {name: Acme, domain: acme.example}
