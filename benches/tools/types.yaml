$defs:
  Issue:
    type: object
    properties:
      id: {type: integer}
      title: {type: string}
      body: {type: string}
      state: {type: string, enum: [open, closed]}
      locked: {type: boolean}
      score: {type: number}
      labels: {type: array, items: {type: string}}
      user: {type: object, properties: {id: {type: integer}, login: {type: string}}}
      source:
        oneOf:
          - type: object
            required: [kind, address]
            properties: {kind: {const: mail}, address: {type: string}}
          - type: object
            required: [kind, form_id, page]
            properties: {kind: {const: form}, form_id: {type: integer}, page: {type: string}}
      milestone: {type: [string, integer]}
