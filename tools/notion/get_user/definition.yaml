name: notion_get_user
description: Get a Notion user's name and mail address.
version: '1.0.0'
parameters:
  user_id: {type: string, required: true, description: The user's id.}
execution:
  type: http
  method: GET
  url: https://api.notion.com/v1/users/{user_id}
output_schema: {$ref: '../types.yaml#/$defs/User'}
examples:
  - name: Who wrote this
    params: {user_id: 01234567-89ab-4def-8123-456789abcdef}
