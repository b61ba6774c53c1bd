name: notes_read
description: One of two tools with the same parameters.
parameters:
  id: {type: integer, required: true}
execution: {type: http, method: GET, url: 'https://notes.example/{id}'}
