name: open_conversation
description: Open the direct conversation with some users, or find the one that is open.
version: '1.0.0'
idempotent: true
parameters:
  users: {type: string, required: true, description: 'Their ids, separated by commas.'}
execution:
  type: http
  method: POST
  url: https://slack.com/api/conversations.open
  body: {users: '{users}'}
notes: {scopes: ['im:write', 'mpim:write']}
output_schema:
  type: object
  required: [channel]
  properties:
    channel:
      type: object
      required: [id]
      properties:
        id: {type: string}
