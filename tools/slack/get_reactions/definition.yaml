name: slack_get_reactions
description: Get the emoji reactions to a Slack message, and who gave each.
version: '1.0.0'
parameters:
  channel:
    type: string
    required: true
    description: The channel's id, such as C0123456789. A name does not work here.
  timestamp: {type: string, required: true, description: "The message's ts, such as 1767225600.000100."}
execution:
  type: http
  method: GET
  url: https://slack.com/api/reactions.get
  query_params: {channel: '{channel}', timestamp: '{timestamp}', full: 'true'}
notes: {scopes: ['reactions:read']}
output_schema:
  type: object
  properties:
    message: {$ref: '../types.yaml#/$defs/Message'}
examples:
  - name: Count votes
    params: {channel: C0123456789, timestamp: '1767225600.000100'}
