name: slack_join_channel
description: Join a public Slack channel, so that the bot can read and post there.
version: '1.0.0'
idempotent: true
parameters:
  channel:
    type: string
    required: true
    description: The channel's id, such as C0123456789. A name does not work here.
execution:
  type: http
  method: POST
  url: https://slack.com/api/conversations.join
  body: {channel: '{channel}'}
notes: {scopes: ['channels:join']}
output_schema:
  type: object
  required: [channel]
  properties:
    channel: {$ref: '../types.yaml#/$defs/Channel'}
examples:
  - name: Join
    params: {channel: C0123456789}
