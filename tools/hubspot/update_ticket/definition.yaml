name: hubspot-update-ticket
description: Change some properties of a ticket in HubSpot, leaving the rest as they are.
version: '1.0.0'
requires_approval: true
idempotent: true
parameters:
  id: {type: string, required: true, description: The ticket's id.}
  properties:
    type: object
    required: true
    description: The new values as text, by internal name. Empty text clears a property.
execution:
  type: http
  method: PATCH
  url: https://api.hubapi.com/crm/objects/2026-09/tickets/{id}
  body: {properties: '{properties}'}
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Change one property
    params: {id: '101', properties: {hs_ticket_priority: LOW}}
