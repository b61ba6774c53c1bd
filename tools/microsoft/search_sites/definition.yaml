name: ms_search_sites
description: Find SharePoint sites by name, to get their ids.
version: '1.0.0'
parameters:
  search: {type: string, required: true, minLength: 1, description: Words from the site's name.}
  skiptoken: {type: string, description: The `$skiptoken` in the previous page's link.}
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/sites
  query_params: {search: '{search}', $skiptoken: '{skiptoken}'}
  pagination: {type: next_url, items: /value, next: /@odata.nextLink}
notes: {scopes: [Sites.Read.All]}
output_schema:
  type: object
  required: [value]
  properties:
    value: {type: array, items: {$ref: '../types.yaml#/$defs/Site'}}
