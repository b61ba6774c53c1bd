name: slack_list_users
description: List the people and bots in the Slack workspace, deactivated ones included.
version: '1.0.0'
parameters:
  limit: {type: number, format: integer, min: 1, max: 1000, default: 100, description: The most users on a page.}
  cursor: {type: string, description: The previous page's response_metadata.next_cursor.}
execution:
  type: http
  method: GET
  url: https://slack.com/api/users.list
  query_params: {limit: '{limit}', cursor: '{cursor}'}
  pagination: {type: cursor, items: /members, next: /response_metadata/next_cursor, parameter: cursor}
notes: {scopes: ['users:read', 'users:read.email']}
output_schema:
  type: object
  required: [members]
  properties:
    members: {type: array, items: {$ref: '../types.yaml#/$defs/User'}}
    response_metadata: {$ref: '../types.yaml#/$defs/ResponseMetadata'}
examples:
  - name: Everyone
    params: {}
