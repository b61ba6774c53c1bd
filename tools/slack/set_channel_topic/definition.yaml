name: slack_set_channel_topic
description: Replace the topic of a Slack channel that the bot is in.
version: '1.0.0'
requires_approval: model
parameters:
  channel:
    type: string
    required: true
    description: The channel's id, such as C0123456789. A name does not work here.
  topic:
    type: string
    required: true
    maxLength: 250
    description: The new topic, as plain text. Empty text clears it.
execution:
  type: http
  method: POST
  url: https://slack.com/api/conversations.setTopic
  body: {channel: '{channel}', topic: '{topic}'}
notes: {scopes: ['channels:write.topic', 'groups:write.topic']}
output_schema:
  type: object
  required: [channel]
  properties:
    channel: {$ref: '../types.yaml#/$defs/Channel'}
examples:
  - name: Name who is on call
    params: {channel: C0123456789, topic: 'On call: platform'}
