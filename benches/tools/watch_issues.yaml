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
output_schema: {type: array, items: {$ref: 'types.yaml#/$defs/Issue'}}
