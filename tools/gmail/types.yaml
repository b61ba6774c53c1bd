$defs:
  Message:
    description: A message as Gmail stores it. Beyond its ids, what it has depends on the tool and on `format`.
    type: object
    required: [id, threadId]
    properties:
      id: {type: string}
      threadId: {type: string}
      labelIds: {type: array, items: {type: string}}
      snippet: {type: string}
      internalDate: {type: string, description: 'When it arrived, in milliseconds since 1970.'}
      raw: {type: string, format: binary}
      payload: {$ref: '#/$defs/Part'}
  MessageId:
    description: A message's ids and, after a change, its labels.
    type: object
    required: [id, threadId]
    properties:
      id: {type: string}
      threadId: {type: string}
      labelIds: {type: array, items: {type: string}}
  Part:
    description: A MIME part, which may hold others.
    type: object
    properties:
      mimeType: {type: string}
      filename: {type: string}
      headers: {type: array, items: {$ref: '#/$defs/Header'}}
      body: {$ref: '#/$defs/Body'}
      parts: {type: array, items: {$ref: '#/$defs/Part'}}
  Header:
    type: object
    properties:
      name: {type: string}
      value: {type: string}
  Body:
    description: A part's bytes, or the id with which gmail-get-attachment fetches them.
    type: object
    properties:
      attachmentId: {type: string}
      size: {type: integer}
      data: {type: string, format: binary}
  Thread:
    type: object
    required: [id]
    properties:
      id: {type: string}
      messages: {type: array, items: {$ref: '#/$defs/Message'}}
  Draft:
    type: object
    required: [id]
    properties:
      id: {type: string, description: The id of the draft.}
      message: {$ref: '#/$defs/MessageId'}
  Label:
    type: object
    required: [id]
    properties:
      id: {type: string}
      name: {type: string}
      type: {type: string, enum: [system, user]}
