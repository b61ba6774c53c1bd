name: ms_search_knowledge
description: Search the files, list items and sites in SharePoint and OneDrive that the signed-in user can see.
version: '1.0.0'
read_only: true
credentials: [MICROSOFT_GRAPH_ACCESS_TOKEN]
parameters:
  query:
    type: string
    required: true
    minLength: 1
    description: Words or a KQL query, such as `budget filetype:xlsx`.
  entity_types:
    type: array
    items: {type: string, enum: [driveItem, listItem, site, list, drive]}
    minItems: 1
    default: [driveItem, listItem, site]
    description: The kinds of thing to find.
  site_id: {type: string, minLength: 1, description: Search only this site.}
  drive_id: {type: string, minLength: 1, description: Search only this OneDrive or document library.}
  top: {type: number, format: integer, min: 1, max: 500, default: 10, description: How many to return.}
  from: {type: number, format: integer, min: 0, default: 0, description: How many to skip.}
execution:
  type: function
  code: ./search_knowledge.rs
  timeout: 300000
  pagination: {type: offset, parameter: from, items: /results, has_more: /has_more}
notes: {scopes: [Sites.Read.All, Files.Read.All]}
output_schema:
  type: object
  required: [results]
  properties:
    results:
      type: array
      items:
        type: object
        properties:
          id: {type: string}
          drive_id: {type: string}
          name: {type: string}
          summary: {type: string}
          web_url: {type: string}
          last_modified: {type: string}
          rank: {type: integer}
    total_count: {type: integer}
    has_more: {type: boolean}
examples:
  - name: Find a spreadsheet
    params: {query: budget filetype:xlsx}
