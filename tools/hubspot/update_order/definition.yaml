name: hubspot-update-order
description: Change some properties of an order in HubSpot, leaving the rest as they are.
version: '1.0.0'
requires_approval: true
idempotent: true
parameters:
  id: {type: string, required: true, description: The order's id.}
  properties:
    type: object
    required: true
    description: The new values as text, by internal name. Empty text clears a property.
execution:
  type: http
  method: PATCH
  url: https://api.hubapi.com/crm/objects/2026-09/orders/{id}
  body: {properties: '{properties}'}
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Change one property
    params: {id: '101', properties: {hs_fulfillment_status: Shipped}}
