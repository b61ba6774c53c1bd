name: shapes_keyed
description: A map, behind a credential.
execution: {type: http, method: GET, url: 'https://api.example/keyed', headers: {X-Key: '{API_KEY}'}}
output_schema: {type: object, additionalProperties: {type: integer}}
