name: slack_add_reaction
description: React to a Slack message with an emoji.
version: '1.0.0'
parameters:
  name: {type: string, required: true, description: "The emoji's name without colons, such as thumbsup."}
  channel:
    type: string
    required: true
    description: The channel's id, such as C0123456789. A name does not work here.
  timestamp: {type: string, required: true, description: "The message's ts, such as 1767225600.000100."}
execution:
  type: http
  method: POST
  url: https://slack.com/api/reactions.add
  body: {name: '{name}', channel: '{channel}', timestamp: '{timestamp}'}
notes: {scopes: ['reactions:write']}
output_schema:
  type: object
  required: [ok]
  properties:
    ok: {type: boolean}
examples:
  - name: Mark as seen
    params: {name: eyes, channel: C0123456789, timestamp: '1767225600.000100'}
