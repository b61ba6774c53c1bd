name: hubspot-list-pipelines
description: >-
  List the pipelines of deals, tickets or another HubSpot object, with the ids of their stages. All come at once.
version: '1.0.0'
parameters:
  object_type: {type: string, required: true, description: 'An object type, such as deals or tickets.'}
execution:
  type: http
  method: GET
  url: https://api.hubapi.com/crm/pipelines/2026-09/{object_type}
output_schema:
  type: object
  required: [results]
  properties:
    results: {type: array, items: {$ref: '../types.yaml#/$defs/Pipeline'}}
