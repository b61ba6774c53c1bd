name: send
description: Send a draft.
parameters:
  id: {type: string, required: true}
execution:
  type: http
  method: POST
  url: https://gmail.googleapis.com/gmail/v1/users/me/drafts/send
  body: {id: '{id}'}
