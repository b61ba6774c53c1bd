name: hubspot-list-tickets
description: List the tickets in HubSpot, a page at a time. To filter or sort them, use hubspot-search-records.
version: '1.0.0'
parameters:
  limit: {type: number, format: integer, min: 1, max: 100, default: 10, description: How many to return.}
  after: {type: string, description: The `paging.next.after` of the previous page.}
  properties:
    type: array
    items: {type: string}
    description: The internal names of the properties to return. Without it, only a few come back.
  archived: {type: boolean, description: List the deleted ones instead.}
execution:
  type: http
  method: GET
  url: https://api.hubapi.com/crm/objects/2026-09/tickets
  query_params: {limit: '{limit}', after: '{after}', properties: '{properties}', archived: '{archived}'}
  pagination: {type: cursor, items: /results, next: /paging/next/after, parameter: after}
output_schema: {$ref: '../types.yaml#/$defs/RecordPage'}
