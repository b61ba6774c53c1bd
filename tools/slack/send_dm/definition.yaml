name: slack_send_dm
description: Send a direct message from the bot to one Slack user, or to a group of up to eight.
version: '1.0.0'
credentials: [SLACK_BOT_TOKEN]
parameters:
  user:
    type: string
    required: true
    minLength: 1
    description: A user's id such as U0123456789, or several separated by commas.
  text:
    type: string
    required: true
    minLength: 1
    maxLength: 40000
    description: >-
      The message in Slack's mrkdwn: *bold*, <https://example.com|link>, <@U0123456789>. With blocks, it is the
      notification's text.
  blocks: {type: array, items: {type: object}, maxItems: 50, description: Block Kit blocks that lay out the message.}
execution:
  type: function
  code: ./send_dm.rs
  timeout: 180000
notes: {scopes: ['chat:write', 'im:write', 'mpim:write']}
output_schema: {$ref: '../types.yaml#/$defs/MessageId'}
examples:
  - name: Ask for a review
    params: {user: U0123456789, text: 'Could you review the release notes?'}
