name: shapes_watch
description: A stream of events.
execution:
  type: http
  method: GET
  url: https://api.example/changes
  events: {end_data: '[DONE]', skip_event: ping}
output_schema: {type: array, items: {type: object, properties: {id: {type: integer}}}}
