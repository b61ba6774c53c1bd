name: hubspot-create-record
description: >-
  Create a HubSpot record of any type, with any properties and links. Use it for notes and tasks too, and where the
  account requires properties that the other create tools lack.
version: '1.0.0'
parameters:
  object_type:
    type: string
    required: true
    description: An object type, such as contacts, deals, tickets or notes, or a type id such as 2-123456.
  properties:
    type: object
    required: true
    description: The values as text, by internal name. A note needs hs_timestamp and hs_note_body.
  associations:
    type: array
    description: Existing records to link it to. A note is linked to a contact by the HUBSPOT_DEFINED type 202.
    items:
      type: object
      properties:
        to: {type: object, required: true, properties: {id: {type: string, required: true}}}
        types:
          type: array
          required: true
          items:
            type: object
            properties:
              associationCategory:
                {type: string, required: true, enum: [HUBSPOT_DEFINED, USER_DEFINED, INTEGRATOR_DEFINED]}
              associationTypeId: {type: number, format: integer, required: true}
execution:
  type: http
  method: POST
  url: https://api.hubapi.com/crm/objects/2026-09/{object_type}
  body: {properties: '{properties}', associations: '{associations}'}
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Write a note
    params:
      object_type: notes
      properties: {hs_timestamp: '2027-01-04T09:00:00Z', hs_note_body: Wants a demo.}
      associations: [{to: {id: '101'}, types: [{associationCategory: HUBSPOT_DEFINED, associationTypeId: 202}]}]
