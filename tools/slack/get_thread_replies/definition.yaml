name: slack_get_thread_replies
description: 'Read a Slack thread: its first message, then the replies from oldest to newest.'
version: '1.0.0'
parameters:
  channel:
    type: string
    required: true
    description: The channel's id, such as C0123456789. A name does not work here.
  ts: {type: string, required: true, description: The ts of the thread's first message.}
  limit: {type: number, format: integer, min: 1, max: 1000, description: The most messages on a page.}
  cursor: {type: string, description: The previous page's response_metadata.next_cursor.}
execution:
  type: http
  method: GET
  url: https://slack.com/api/conversations.replies
  query_params: {channel: '{channel}', ts: '{ts}', limit: '{limit}', cursor: '{cursor}'}
  # Slack may start every page with the thread's first message.
  pagination: {type: cursor, items: /messages, next: /response_metadata/next_cursor, parameter: cursor, unique_by: /ts}
notes: {scopes: ['channels:history', 'groups:history', 'im:history', 'mpim:history']}
output_schema:
  type: object
  required: [messages]
  properties:
    messages: {type: array, items: {$ref: '../types.yaml#/$defs/Message'}}
    response_metadata: {$ref: '../types.yaml#/$defs/ResponseMetadata'}
examples:
  - name: Read a thread
    params: {channel: C0123456789, ts: '1767225600.000100'}
