name: hubspot-get-contact
description: Read a contact in HubSpot by its id.
version: '1.0.0'
parameters:
  id: {type: string, required: true, description: The contact's id.}
  idProperty: {type: string, description: 'A unique property, such as email, whose value is given as `id`.'}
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
  url: https://api.hubapi.com/crm/objects/2026-09/contacts/{id}
  query_params: {idProperty: '{idProperty}', properties: '{properties}', associations: '{associations}'}
output_schema: {$ref: '../types.yaml#/$defs/Record'}
