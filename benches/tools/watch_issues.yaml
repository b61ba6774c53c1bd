name: watch_issues
description: Follow changes to issues.
parameters:
  bytes: {type: integer, required: true, description: About how long the stream should be.}
execution:
  type: http
  method: GET
  url: '{MOCK_URL}/events/{bytes}'
  headers: {Authorization: 'Bearer {MOCK_TOKEN}'}
  events: true
output_schema:
  type: array
  items:
    type: object
    properties:
      id: {type: integer}
      title: {type: string}
      body: {type: string}
      state: {type: string, enum: [open, closed]}
      locked: {type: boolean}
      score: {type: number}
      labels: {type: array, items: {type: string}}
      user: {type: object, properties: {id: {type: integer}, login: {type: string}}}
      source:
        oneOf:
          - type: object
            required: [kind, address]
            properties: {kind: {const: mail}, address: {type: string}}
          - type: object
            required: [kind, form_id, page]
            properties: {kind: {const: form}, form_id: {type: integer}, page: {type: string}}
      milestone: {type: [string, integer]}
