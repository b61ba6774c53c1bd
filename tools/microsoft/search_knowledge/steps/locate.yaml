name: locate
description: The address of a site or a drive.
parameters:
  kind: {type: string, required: true, example: sites}
  id: {type: string, required: true}
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/{kind}/{id}
  query_params: {$select: webUrl}
output_schema:
  type: object
  properties:
    webUrl: {type: string}
