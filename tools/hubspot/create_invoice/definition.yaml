name: hubspot-create-invoice
description: >-
  Create an invoice in HubSpot. It is a draft, which needs a contact and a line item before it can be opened. To set
  other properties too, use hubspot-create-record.
version: '1.0.0'
parameters:
  hs_currency:
    type: string
    required: true
    pattern: '^[A-Z]{3}$'
    description: The ISO 4217 code of its currency, such as USD.
execution:
  type: http
  method: POST
  url: https://api.hubapi.com/crm/objects/2026-09/invoices
  body: {properties: {hs_currency: '{hs_currency}'}}
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Add one
    params: {hs_currency: EUR}
