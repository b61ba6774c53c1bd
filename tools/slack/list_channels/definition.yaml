name: slack-list-channels
description: List Slack channels with their ids. Use it to find the id for a channel's name.
version: '1.0.0'
parameters:
  types:
    type: string
    pattern: ^((public_channel|private_channel|mpim|im)(, ?|$))+$
    example: public_channel,private_channel
    description: A comma-separated list of public_channel, private_channel, mpim and im. Public channels if left out.
  exclude_archived: {type: boolean, description: Whether to leave out archived channels.}
  limit: {type: number, format: integer, min: 1, max: 1000, description: The most channels on a page.}
  cursor: {type: string, description: The previous page's response_metadata.next_cursor.}
execution:
  type: http
  method: GET
  url: https://slack.com/api/conversations.list
  query_params: {types: '{types}', exclude_archived: '{exclude_archived}', limit: '{limit}', cursor: '{cursor}'}
  pagination: {type: cursor, items: /channels, next: /response_metadata/next_cursor, parameter: cursor}
notes: {scopes: ['channels:read', 'groups:read', 'im:read', 'mpim:read']}
output_schema:
  type: object
  required: [channels]
  properties:
    channels: {type: array, items: {$ref: '../types.yaml#/$defs/Channel'}}
    response_metadata: {$ref: '../types.yaml#/$defs/ResponseMetadata'}
examples:
  - name: Channels in use
    params: {exclude_archived: true}
