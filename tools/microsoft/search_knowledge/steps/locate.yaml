name: locate
description: The address of a site or a drive.
parameters:
  kind: {type: string, required: true, example: sites}
  id: {type: string, required: true}
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/{kind}/{id}
  headers: {Authorization: 'Bearer {MICROSOFT_GRAPH_ACCESS_TOKEN}'}
  query_params: {$select: webUrl}
error_handling: {retry: 2}
output_schema:
  type: object
  properties:
    webUrl: {type: string}
