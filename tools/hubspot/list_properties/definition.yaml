name: hubspot-list-properties
description: >-
  List the properties of a HubSpot object type, with their internal names and allowed values. All come at once.
version: '1.0.0'
parameters:
  object_type:
    type: string
    required: true
    description: An object type, such as contacts, deals, tickets or notes, or a type id such as 2-123456.
execution:
  type: http
  method: GET
  url: https://api.hubapi.com/crm/properties/2026-09/{object_type}
output_schema:
  type: object
  required: [results]
  properties:
    results: {type: array, items: {$ref: '../types.yaml#/$defs/Property'}}
