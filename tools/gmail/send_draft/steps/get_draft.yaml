name: get_draft
description: A draft's whole message. The message gets a new id whenever the draft is changed.
parameters:
  id: {type: string, required: true}
execution:
  type: http
  method: GET
  url: https://gmail.googleapis.com/gmail/v1/users/me/drafts/{id}
  query_params: {format: raw}
output_schema:
  type: object
  properties:
    message:
      type: object
      properties:
        id: {type: string}
        raw: {type: string, format: binary}
