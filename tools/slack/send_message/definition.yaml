name: slack-send-message
description: Post a text message to a Slack channel. For blocks, use slack_send_channel_message.
version: '1.0.0'
parameters:
  channel: {type: string, required: true, description: "A channel's id, or its name such as #general."}
  text:
    type: string
    required: true
    minLength: 1
    maxLength: 40000
    description: "The message in Slack's mrkdwn: *bold*, <https://example.com|link>, <@U0123456789>."
execution:
  type: http
  method: POST
  url: https://slack.com/api/chat.postMessage
  body: {channel: '{channel}', text: '{text}'}
notes: {scopes: ['chat:write']}
output_schema: {$ref: '../types.yaml#/$defs/MessageId'}
examples:
  - name: Say hello
    params: {channel: '#general', text: Hello}
