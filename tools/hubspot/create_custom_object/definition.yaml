name: hubspot-create-custom-object
description: Create a record of a custom object in HubSpot. To set other properties too, use hubspot-create-record.
version: '1.0.0'
parameters:
  object_type:
    type: string
    required: true
    description: The custom object's type id, such as 2-123456, or its name after `p_`.
  name: {type: string, description: 'Its `name` property, if the object has one.'}
  description: {type: string, description: 'Its `description` property, if the object has one.'}
execution:
  type: http
  method: POST
  url: https://api.hubapi.com/crm/objects/2026-09/{object_type}
  body: {properties: {name: '{name}', description: '{description}'}}
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Add one
    params: {object_type: '2-123456', name: Van 7}
