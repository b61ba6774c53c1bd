name: hubspot-create-lead
description: >-
  Create a lead in HubSpot. A lead belongs to a contact, so give `contact_id`, or else `email`: the contact with that
  address is used as it is, or created if there is none.
version: '1.0.0'
credentials: [MATIMO_HUBSPOT_API_KEY]
parameters:
  contact_id: {type: string, minLength: 1, description: The id of an existing contact.}
  email: {type: string, minLength: 3, description: The contact's email address.}
  hs_lead_name:
    type: string
    minLength: 1
    description: The lead's name. By default it is the given names, or else the address.
  firstname: {type: string, description: 'The given name, for a new contact.'}
  lastname: {type: string, description: 'The family name, for a new contact.'}
  phone: {type: string, description: 'The phone number, for a new contact.'}
  company: {type: string, description: "The employer's name, for a new contact."}
execution:
  type: function
  code: ./create_lead.rs
  timeout: 300000
output_schema:
  type: object
  required: [id, properties, contact_id, contact_created]
  properties:
    id: {type: string}
    properties: {$ref: '../types.yaml#/$defs/Properties'}
    contact_id: {type: string}
    contact_created: {type: boolean}
examples:
  - name: From a sign-up form
    params: {email: ada@example.com, firstname: Ada, lastname: King}
