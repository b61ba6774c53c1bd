name: hubspot-delete-order
description: Delete an order in HubSpot. The API calls this archiving.
version: '1.0.0'
requires_approval: true
parameters:
  id: {type: string, required: true, description: The order's id.}
execution:
  type: http
  method: DELETE
  url: https://api.hubapi.com/crm/objects/2026-09/orders/{id}
