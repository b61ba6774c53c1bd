name: hubspot-delete-custom-object
description: Delete a record of a custom object in HubSpot. The API calls this archiving.
version: '1.0.0'
requires_approval: true
parameters:
  object_type:
    type: string
    required: true
    description: The custom object's type id, such as 2-123456, or its name after `p_`.
  id: {type: string, required: true, description: The record's id.}
execution:
  type: http
  method: DELETE
  url: https://api.hubapi.com/crm/objects/2026-09/{object_type}/{id}
