name: slack_find_user_by_email
description: Find the Slack user who has a mail address, to get the id that a mention or a direct message needs.
version: '1.0.0'
parameters:
  email: {type: string, required: true, description: The whole address.}
execution:
  type: http
  method: GET
  url: https://slack.com/api/users.lookupByEmail
  query_params: {email: '{email}'}
notes: {scopes: ['users:read.email']}
output_schema:
  type: object
  required: [user]
  properties:
    user: {$ref: '../types.yaml#/$defs/User'}
examples:
  - name: Find a colleague
    params: {email: oncall@example.com}
