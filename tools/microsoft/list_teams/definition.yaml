name: ms_list_teams
description: List the Microsoft Teams teams that the signed-in user belongs to.
version: '1.0.0'
parameters:
  skiptoken: {type: string, description: The `$skiptoken` in the previous page's link.}
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/me/joinedTeams
  query_params: {$skiptoken: '{skiptoken}'}
  pagination: {type: next_url, items: /value, next: /@odata.nextLink}
notes: {scopes: [Team.ReadBasic.All]}
output_schema:
  type: object
  required: [value]
  properties:
    value: {type: array, items: {$ref: '../types.yaml#/$defs/Team'}}
