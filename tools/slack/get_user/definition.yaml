name: slack-get-user
description: Get a Slack user by id. The same as slack_get_user_info.
version: '1.0.0'
parameters:
  user: {type: string, required: true, description: "The user's id, such as U0123456789."}
execution:
  type: http
  method: GET
  url: https://slack.com/api/users.info
  query_params: {user: '{user}'}
notes: {scopes: ['users:read', 'users:read.email']}
output_schema:
  type: object
  required: [user]
  properties:
    user: {$ref: '../types.yaml#/$defs/User'}
examples:
  - name: Who wrote this
    params: {user: U0123456789}
