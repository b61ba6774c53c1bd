name: hubspot-associate-records
description: Link two HubSpot records, such as a contact and a company, with the default kind of link.
version: '1.0.0'
parameters:
  from_type: {type: string, required: true, description: "The first record's object type, such as contacts."}
  from_id: {type: string, required: true, description: The first record's id.}
  to_type: {type: string, required: true, description: "The second record's object type, such as companies."}
  to_id: {type: string, required: true, description: The second record's id.}
execution:
  type: http
  method: PUT
  url: https://api.hubapi.com/crm/objects/2026-09/{from_type}/{from_id}/associations/default/{to_type}/{to_id}
output_schema:
  type: object
  required: [status]
  properties:
    status: {type: string}
