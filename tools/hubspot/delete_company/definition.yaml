name: hubspot-delete-company
description: Delete a company in HubSpot. The API calls this archiving.
version: '1.0.0'
requires_approval: true
parameters:
  id: {type: string, required: true, description: The company's id.}
execution:
  type: http
  method: DELETE
  url: https://api.hubapi.com/crm/objects/2026-09/companies/{id}
