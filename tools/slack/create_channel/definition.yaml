name: slack_create_channel
description: Create a Slack channel, with the bot as its first member.
version: '1.0.0'
parameters:
  name:
    type: string
    required: true
    minLength: 1
    maxLength: 80
    description: 'Lower-case letters, digits, hyphens and underscores, with no leading #.'
  is_private: {type: boolean, description: Whether only those invited can see it.}
execution:
  type: http
  method: POST
  url: https://slack.com/api/conversations.create
  body: {name: '{name}', is_private: '{is_private}'}
notes: {scopes: ['channels:manage', 'groups:write']}
output_schema:
  type: object
  required: [channel]
  properties:
    channel: {$ref: '../types.yaml#/$defs/Channel'}
examples:
  - name: Open an incident channel
    params: {name: incident-42}
