name: hubspot-delete-ticket
description: Delete a ticket in HubSpot. The API calls this archiving.
version: '1.0.0'
requires_approval: true
parameters:
  id: {type: string, required: true, description: The ticket's id.}
execution:
  type: http
  method: DELETE
  url: https://api.hubapi.com/crm/objects/2026-09/tickets/{id}
