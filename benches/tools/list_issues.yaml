name: list_issues
description: List issues.
parameters:
  bytes: {type: integer, required: true, description: About how long the reply should be.}
execution:
  type: http
  method: GET
  url: '{MOCK_URL}/issues/{bytes}'
  headers: {Authorization: 'Bearer {MOCK_TOKEN}'}
output_schema:
  type: object
  properties:
    issues:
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
