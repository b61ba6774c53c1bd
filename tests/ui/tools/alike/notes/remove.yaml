name: notes_remove
description: One of two tools with the same parameters.
parameters:
  id: {type: integer, required: true}
execution: {type: http, method: DELETE, url: 'https://notes.example/{id}'}
