name: slack_search_context
description: >-
  Search Slack messages by keyword or by question with Real-time Search, which only internal and Marketplace apps may
  use. If it is refused, use slack_search_messages.
version: '1.0.0'
read_only: true
parameters:
  query: {type: string, required: true, minLength: 1, description: 'Words to find, or a question.'}
  channel_types:
    type: array
    items: {type: string, enum: [public_channel, private_channel, mpim, im]}
    description: Where to search. Public channels if left out.
  sort: {type: string, enum: [score, timestamp], description: Best match or newest first. Best match if left out.}
  limit: {type: number, format: integer, min: 1, max: 20, description: The most matches on a page.}
  cursor: {type: string, description: The previous page's response_metadata.next_cursor.}
execution:
  type: http
  method: POST
  url: https://slack.com/api/assistant.search.context
  headers: {Authorization: 'Bearer {SLACK_USER_TOKEN}'}
  body: {query: '{query}', channel_types: '{channel_types}', sort: '{sort}', limit: '{limit}', cursor: '{cursor}'}
  pagination: {type: cursor, items: /results/messages, next: /response_metadata/next_cursor, parameter: cursor}
notes: {scopes: ['search:read.public', 'search:read.private', 'search:read.im', 'search:read.mpim']}
output_schema:
  type: object
  properties:
    results:
      type: object
      properties:
        messages:
          type: array
          items:
            type: object
            properties:
              channel_id: {type: string}
              channel_name: {type: string}
              message_ts: {type: string}
              author_user_id: {type: string}
              author_name: {type: string}
              content: {type: string}
              permalink: {type: string}
    response_metadata: {$ref: '../types.yaml#/$defs/ResponseMetadata'}
examples:
  - name: Ask a question
    params: {query: 'When is the next release?'}
