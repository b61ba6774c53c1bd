name: slack_delete_message
description: Delete a message that the bot posted. This can't be undone.
version: '1.0.0'
requires_approval: true
parameters:
  channel:
    type: string
    required: true
    description: The channel's id, such as C0123456789. A name does not work here.
  ts: {type: string, required: true, description: "The message's ts, such as 1767225600.000100."}
execution:
  type: http
  method: POST
  url: https://slack.com/api/chat.delete
  body: {channel: '{channel}', ts: '{ts}'}
notes: {scopes: ['chat:write']}
output_schema: {$ref: '../types.yaml#/$defs/MessageId'}
examples:
  - name: Take a message back
    params: {channel: C0123456789, ts: '1767225600.000100'}
