name: hubspot-delete-deal
description: Delete a deal in HubSpot. The API calls this archiving.
version: '1.0.0'
requires_approval: true
parameters:
  id: {type: string, required: true, description: The deal's id.}
execution:
  type: http
  method: DELETE
  url: https://api.hubapi.com/crm/objects/2026-09/0-3/{id}
