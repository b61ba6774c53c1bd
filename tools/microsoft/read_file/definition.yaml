name: ms_read_file
description: >-
  Read a OneDrive or SharePoint file of up to 10 MiB. A file that is not text, such as a Word document or a PDF, comes
  as base64.
version: '1.0.0'
read_only: true
credentials: [MICROSOFT_GRAPH_ACCESS_TOKEN]
parameters:
  drive_id:
    type: string
    required: true
    description: The id of a OneDrive or a document library, from ms_get_my_drive or ms_list_site_drives.
  item_id: {type: string, required: true, description: "The file's id, from ms_list_files or ms_search_knowledge."}
execution:
  type: function
  code: ./read_file.rs
  timeout: 300000
notes: {scopes: [Files.Read.All]}
output_schema:
  type: object
  required: [size_bytes, content_encoding, content]
  properties:
    name: {type: string}
    mime_type: {type: string}
    size_bytes: {type: integer}
    content_encoding: {type: string, description: Either text or base64.}
    content: {type: string}
