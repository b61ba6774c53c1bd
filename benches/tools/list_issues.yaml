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
      items: {$ref: 'types.yaml#/$defs/Issue'}
