name: send
description: Send a MIME message.
parameters:
  raw: {type: string, required: true}
  thread_id: {type: string}
execution:
  type: http
  method: POST
  url: https://gmail.googleapis.com/gmail/v1/users/me/messages/send
  body: {raw: '{raw}', threadId: '{thread_id}'}
