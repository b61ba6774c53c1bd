name: hubspot-delete-product
description: Delete a product in HubSpot. The API calls this archiving.
version: '1.0.0'
requires_approval: true
parameters:
  id: {type: string, required: true, description: The product's id.}
execution:
  type: http
  method: DELETE
  url: https://api.hubapi.com/crm/objects/2026-09/products/{id}
