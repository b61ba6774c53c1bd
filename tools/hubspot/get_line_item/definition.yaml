name: hubspot-get-line-item
description: Read a line item in HubSpot by its id.
version: '1.0.0'
parameters:
  id: {type: string, required: true, description: The line item's id.}
  idProperty: {type: string, description: A unique property whose value is given as `id`.}
  properties:
    type: array
    items: {type: string}
    description: The internal names of the properties to return. Without it, only a few come back.
  associations:
    type: array
    items: {type: string}
    description: Object types, such as companies, whose linked ids to return.
execution:
  type: http
  method: GET
  url: https://api.hubapi.com/crm/objects/2026-09/line_items/{id}
  query_params: {idProperty: '{idProperty}', properties: '{properties}', associations: '{associations}'}
output_schema: {$ref: '../types.yaml#/$defs/Record'}
