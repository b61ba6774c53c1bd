name: gmail-list-labels
description: List all of the Gmail account's labels, with the ids that other tools take.
version: '1.0.0'
execution:
  type: http
  method: GET
  url: https://gmail.googleapis.com/gmail/v1/users/me/labels
notes: {scopes: ['https://www.googleapis.com/auth/gmail.readonly']}
output_schema:
  type: object
  properties:
    labels: {type: array, items: {$ref: '../types.yaml#/$defs/Label'}}
examples:
  - name: Every label
    params: {}
