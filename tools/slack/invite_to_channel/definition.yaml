name: slack_invite_to_channel
description: Add people to a Slack channel that the bot is in. They can then read its history.
version: '1.0.0'
requires_approval: true
parameters:
  channel:
    type: string
    required: true
    description: The channel's id, such as C0123456789. A name does not work here.
  users:
    type: array
    required: true
    items: {type: string}
    style: comma
    minItems: 1
    maxItems: 100
    description: Their user ids.
execution:
  type: http
  method: POST
  url: https://slack.com/api/conversations.invite
  headers: {Content-Type: application/x-www-form-urlencoded}
  body: {channel: '{channel}', users: '{users}'}
notes: {scopes: ['channels:manage', 'groups:write']}
output_schema:
  type: object
  required: [channel]
  properties:
    channel: {$ref: '../types.yaml#/$defs/Channel'}
examples:
  - name: Bring in two people
    params: {channel: C0123456789, users: [U0123456789, U0987654321]}
