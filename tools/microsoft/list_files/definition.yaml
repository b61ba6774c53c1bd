name: ms_list_files
description: List the files and folders in a OneDrive or SharePoint folder.
version: '1.0.0'
parameters:
  drive_id:
    type: string
    required: true
    description: The id of a OneDrive or a document library, from ms_get_my_drive or ms_list_site_drives.
  item_id: {type: string, default: root, description: The folder's id.}
  top: {type: number, format: integer, min: 1, max: 200, default: 20, description: How many to return.}
  skiptoken: {type: string, description: The `$skiptoken` in the previous page's link.}
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/drives/{drive_id}/items/{item_id}/children
  query_params:
    $top: '{top}'
    $select: 'id,name,webUrl,lastModifiedDateTime,size,file,folder'
    $skiptoken: '{skiptoken}'
  pagination: {type: next_url, items: /value, next: /@odata.nextLink}
notes: {scopes: [Files.Read.All]}
output_schema:
  type: object
  required: [value]
  properties:
    value: {type: array, items: {$ref: '../types.yaml#/$defs/DriveItem'}}
