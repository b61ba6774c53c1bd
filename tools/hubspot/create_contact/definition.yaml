name: hubspot-create-contact
description: Create a contact in HubSpot. To set other properties too, use hubspot-create-record.
version: '1.0.0'
parameters:
  email:
    type: string
    required: true
    minLength: 3
    description: The email address, which no other contact may have.
  firstname: {type: string, description: The given name.}
  lastname: {type: string, description: The family name.}
  phone: {type: string, description: The phone number.}
  company: {type: string, description: "The employer's name, as text. It does not link a company record."}
execution:
  type: http
  method: POST
  url: https://api.hubapi.com/crm/objects/2026-09/contacts
  body:
    properties:
      email: '{email}'
      firstname: '{firstname}'
      lastname: '{lastname}'
      phone: '{phone}'
      company: '{company}'
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Add one
    params: {email: ada@example.com, firstname: Ada}
