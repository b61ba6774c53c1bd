name: hubspot-update-custom-object
description: Change some properties of a record of a custom object in HubSpot, leaving the rest as they are.
version: '1.0.0'
requires_approval: true
idempotent: true
parameters:
  object_type:
    type: string
    required: true
    description: The custom object's type id, such as 2-123456, or its name after `p_`.
  id: {type: string, required: true, description: The record's id.}
  properties:
    type: object
    required: true
    description: The new values as text, by internal name. Empty text clears a property.
execution:
  type: http
  method: PATCH
  url: https://api.hubapi.com/crm/objects/2026-09/{object_type}/{id}
  body: {properties: '{properties}'}
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Change one property
    params: {object_type: '2-123456', id: '101', properties: {name: Van 8}}
