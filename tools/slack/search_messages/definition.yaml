name: slack_search_messages
description: Search the Slack messages that the authorizing person can see, by keyword.
version: '1.0.0'
parameters:
  query:
    type: string
    required: true
    minLength: 1
    description: Words to find, with modifiers such as in:#general, from:@name or after:2026-01-01.
  sort: {type: string, enum: [score, timestamp], description: Best match or newest first. Best match if left out.}
  count: {type: number, format: integer, min: 1, max: 100, description: The most matches on a page.}
  page: {type: number, format: integer, min: 1, max: 100, description: The page to get.}
execution:
  type: http
  method: GET
  url: https://slack.com/api/search.messages
  headers: {Authorization: 'Bearer {SLACK_USER_TOKEN}'}
  query_params: {query: '{query}', sort: '{sort}', count: '{count}', page: '{page}'}
  pagination: {type: page, items: /messages/matches, parameter: page, total: /messages/total, total_pages: /messages/paging/pages}
notes: {scopes: ['search:read']}
output_schema:
  type: object
  properties:
    messages:
      type: object
      properties:
        total: {type: integer}
        matches:
          type: array
          items:
            type: object
            properties:
              ts: {type: string}
              user: {type: string}
              username: {type: string}
              text: {type: string}
              permalink: {type: string}
              channel:
                type: object
                properties:
                  id: {type: string}
                  name: {type: string}
examples:
  - name: Find an outage
    params: {query: 'outage in:#ops', sort: timestamp}
