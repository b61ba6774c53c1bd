name: slack_reply_to_message
description: Reply in the thread of a Slack message. Give text, blocks or both.
version: '1.0.0'
parameters:
  channel: {type: string, required: true, description: "A channel's id, or its name such as #general."}
  thread_ts: {type: string, required: true, description: "The ts of the thread's first message, not of a reply."}
  text:
    type: string
    maxLength: 40000
    description: >-
      The message in Slack's mrkdwn: *bold*, <https://example.com|link>, <@U0123456789>. With blocks, it is the
      notification's text.
  blocks: {type: array, items: {type: object}, maxItems: 50, description: Block Kit blocks that lay out the message.}
  reply_broadcast: {type: boolean, description: Whether to show the reply in the channel too.}
execution:
  type: http
  method: POST
  url: https://slack.com/api/chat.postMessage
  body:
    channel: '{channel}'
    thread_ts: '{thread_ts}'
    text: '{text}'
    blocks: '{blocks}'
    reply_broadcast: '{reply_broadcast}'
notes: {scopes: ['chat:write']}
output_schema: {$ref: '../types.yaml#/$defs/MessageId'}
examples:
  - name: Answer in a thread
    params:
      channel: C0123456789
      thread_ts: '1767225600.000100'
      text: Fixed
      blocks: [{type: section, text: {type: mrkdwn, text: '*Fixed*'}}]
