name: slack_update_message
description: Replace the content of a message that the bot posted. Text without blocks removes the message's blocks.
version: '1.0.0'
requires_approval: model
idempotent: true
parameters:
  channel:
    type: string
    required: true
    description: The channel's id, such as C0123456789. A name does not work here.
  ts: {type: string, required: true, description: "The message's ts, such as 1767225600.000100."}
  text: {type: string, maxLength: 4000, description: "The new text, in Slack's mrkdwn."}
  blocks: {type: array, items: {type: object}, maxItems: 50, description: Block Kit blocks that lay out the message.}
execution:
  type: http
  method: POST
  url: https://slack.com/api/chat.update
  body: {channel: '{channel}', ts: '{ts}', text: '{text}', blocks: '{blocks}'}
notes: {scopes: ['chat:write']}
output_schema: {$ref: '../types.yaml#/$defs/MessageId'}
examples:
  - name: Update a status line
    params:
      channel: C0123456789
      ts: '1767225600.000100'
      text: Deployed
      blocks: [{type: section, text: {type: mrkdwn, text: '*Deployed*'}}]
