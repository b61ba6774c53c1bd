name: slack_send_channel_message
description: >-
  Send a message in a Slack channel that the bot is in. Give text, blocks or both. Returns the channel's id and the
  message's ts, which replies and reactions need.
version: '1.0.0'
parameters:
  channel: {type: string, required: true, description: "A channel's id, or its name such as #general."}
  text:
    type: string
    maxLength: 40000
    description: >-
      The message in Slack's mrkdwn: *bold*, <https://example.com|link>, <@U0123456789>. With blocks, it is the
      notification's text.
  blocks: {type: array, items: {type: object}, maxItems: 50, description: Block Kit blocks that lay out the message.}
  unfurl_links: {type: boolean, description: Whether to show previews of linked pages.}
execution:
  type: http
  method: POST
  url: https://slack.com/api/chat.postMessage
  body: {channel: '{channel}', text: '{text}', blocks: '{blocks}', unfurl_links: '{unfurl_links}'}
notes: {scopes: ['chat:write']}
output_schema: {$ref: '../types.yaml#/$defs/MessageId'}
examples:
  - name: Announce with a header
    params:
      channel: '#releases'
      text: 1.4.0 is out
      blocks: [{type: header, text: {type: plain_text, text: 1.4.0 is out}}]
