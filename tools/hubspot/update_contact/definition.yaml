name: hubspot-update-contact
description: Change some properties of a contact in HubSpot, leaving the rest as they are.
version: '1.0.0'
requires_approval: true
idempotent: true
parameters:
  id: {type: string, required: true, description: The contact's id.}
  properties:
    type: object
    required: true
    description: The new values as text, by internal name. Empty text clears a property.
execution:
  type: http
  method: PATCH
  url: https://api.hubapi.com/crm/objects/2026-09/contacts/{id}
  body: {properties: '{properties}'}
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Change one property
    params: {id: '101', properties: {phone: '+15550100'}}
