name: list_issues
description: List issues.
read_only: true
parameters:
  bytes: {type: integer, required: true}
output_schema: &output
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
          labels: {type: array, items: {type: string}}
          user: {type: object, properties: {id: {type: integer}, login: {type: string}}}
execution:
  type: mcp
  tool: list_issues
  structured: true
  contract:
    description: List issues.
    annotations: {readOnlyHint: true}
    inputSchema: {type: object, properties: {bytes: {type: integer}}, required: [bytes]}
    outputSchema: *output
