name: ms_list_channels
description: List the channels of a team in Microsoft Teams.
version: '1.0.0'
parameters:
  team_id: {type: string, required: true, description: "The team's id, from ms_list_teams."}
  skiptoken: {type: string, description: The `$skiptoken` in the previous page's link.}
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/teams/{team_id}/channels
  query_params: {$select: 'id,displayName,description,membershipType', $skiptoken: '{skiptoken}'}
  pagination: {type: next_url, items: /value, next: /@odata.nextLink}
notes: {scopes: [Channel.ReadBasic.All]}
output_schema:
  type: object
  required: [value]
  properties:
    value: {type: array, items: {$ref: '../types.yaml#/$defs/Channel'}}
