name: ms_list_site_drives
description: List a SharePoint site's document libraries.
version: '1.0.0'
parameters:
  site_id: {type: string, required: true, description: "The SharePoint site's id, from ms_search_sites."}
  skiptoken: {type: string, description: The `$skiptoken` in the previous page's link.}
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/sites/{site_id}/drives
  query_params: {$select: 'id,name,driveType,webUrl', $skiptoken: '{skiptoken}'}
  pagination: {type: next_url, items: /value, next: /@odata.nextLink}
notes: {scopes: [Sites.Read.All]}
output_schema:
  type: object
  required: [value]
  properties:
    value: {type: array, items: {$ref: '../types.yaml#/$defs/Drive'}}
