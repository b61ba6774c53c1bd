name: slack_get_channel_history
description: >-
  Read the messages of a Slack channel that the bot is in, newest first. For the replies in a thread, use
  slack_get_thread_replies.
version: '1.0.0'
parameters:
  channel:
    type: string
    required: true
    description: The channel's id, such as C0123456789. A name does not work here.
  limit: {type: number, format: integer, min: 1, max: 999, default: 50, description: The most messages on a page.}
  latest: {type: string, description: Only messages before this ts or Unix time.}
  oldest: {type: string, description: Only messages after this ts or Unix time.}
  cursor: {type: string, description: The previous page's response_metadata.next_cursor.}
execution:
  type: http
  method: GET
  url: https://slack.com/api/conversations.history
  query_params: {channel: '{channel}', limit: '{limit}', latest: '{latest}', oldest: '{oldest}', cursor: '{cursor}'}
  pagination: {type: cursor, items: /messages, next: /response_metadata/next_cursor, parameter: cursor}
notes: {scopes: ['channels:history', 'groups:history', 'im:history', 'mpim:history']}
output_schema:
  type: object
  required: [messages]
  properties:
    messages: {type: array, items: {$ref: '../types.yaml#/$defs/Message'}}
    response_metadata: {$ref: '../types.yaml#/$defs/ResponseMetadata'}
examples:
  - name: Since the new year
    params: {channel: C0123456789, oldest: '1767225600'}
