name: ms_create_document
description: Upload a file to OneDrive or SharePoint. Replacing a file that is there needs approval.
version: '1.0.0'
credentials: [MICROSOFT_GRAPH_ACCESS_TOKEN]
parameters:
  drive_id:
    type: string
    required: true
    description: The id of a OneDrive or a document library, from ms_get_my_drive or ms_list_site_drives.
  parent_item_id: {type: string, default: root, description: The id of the folder to put it in.}
  filename:
    type: string
    required: true
    maxLength: 255
    pattern: '^[^"*:<>?/\\|]+$'
    description: The file's name with its extension, and no folder.
  content: {type: string, required: true, description: What the file holds.}
  content_encoding: {type: string, enum: [text, base64], default: text, description: How `content` is written.}
  conflict_behaviour:
    type: string
    enum: [fail, rename, replace]
    default: fail
    description: What to do if the name is taken.
execution:
  type: function
  code: ./create_document.rs
  timeout: 300000
notes: {scopes: [Files.ReadWrite.All]}
output_schema:
  type: object
  required: [item_id]
  properties:
    item_id: {type: string}
    name: {type: string}
    web_url: {type: string}
    size_bytes: {type: integer}
examples:
  - name: Save notes
    params: {drive_id: b!x7Qp, filename: notes.md, content: Ship on Friday.}
