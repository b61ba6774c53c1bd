name: hubspot-create-ticket
description: Create a ticket in HubSpot. To set other properties too, use hubspot-create-record.
version: '1.0.0'
parameters:
  subject: {type: string, required: true, minLength: 1, description: The ticket's title.}
  description: {type: string, description: What the problem is.}
  priority: {type: string, enum: [LOW, MEDIUM, HIGH, URGENT], description: How much it matters.}
  ticketstatus:
    type: string
    default: '1'
    description: The id of its stage, from hubspot-list-pipelines. In a new account, 1 is New.
  pipeline: {type: string, description: "The id of the stage's pipeline, if it is not the default one."}
execution:
  type: http
  method: POST
  url: https://api.hubapi.com/crm/objects/2026-09/tickets
  body:
    properties:
      subject: '{subject}'
      content: '{description}'
      hs_ticket_priority: '{priority}'
      hs_pipeline_stage: '{ticketstatus}'
      hs_pipeline: '{pipeline}'
output_schema: {$ref: '../types.yaml#/$defs/Record'}
examples:
  - name: Add one
    params: {subject: Export fails, priority: HIGH}
