name: hubspot-update-invoice
description: Change some properties of an invoice in HubSpot, leaving the rest as they are.
version: '1.0.0'
requires_approval: true
idempotent: true
parameters:
  id: {type: string, required: true, description: The invoice's id.}
  properties:
    type: object
    required: true
    description: The new values as text, by internal name. Empty text clears a property.
execution:
  type: http
  method: PATCH
  url: https://api.hubapi.com/crm/objects/2026-09/invoices/{id}
  body: {properties: '{properties}'}
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Change one property
    params: {id: '101', properties: {hs_due_date: '2027-03-01'}}
