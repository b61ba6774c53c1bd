$defs:
  Record:
    description: A contact, a deal or any other object in the CRM.
    type: object
    required: [id, properties, createdAt, updatedAt, archived]
    properties:
      id: {type: string}
      properties: {$ref: '#/$defs/Properties'}
      createdAt: {type: string}
      updatedAt: {type: string}
      archived: {type: boolean}
      associations: {type: object, description: 'The linked ids by object type, if they were asked for.'}
  Properties:
    description: A record's values by internal name. One that is not set is null.
    type: object
    additionalProperties: {type: string, nullable: true}
  RecordPage:
    type: object
    required: [results]
    properties:
      results: {type: array, items: {$ref: '#/$defs/Record'}}
      paging: {$ref: '#/$defs/Paging'}
  Paging:
    type: object
    properties:
      next:
        type: object
        properties:
          after: {type: string}
  Pipeline:
    type: object
    required: [id, label, stages]
    properties:
      id: {type: string}
      label: {type: string}
      stages: {type: array, items: {$ref: '#/$defs/Stage'}}
  Stage:
    type: object
    required: [id, label, displayOrder]
    properties:
      id: {type: string}
      label: {type: string}
      displayOrder: {type: integer}
  Property:
    type: object
    required: [name, label, type, options]
    properties:
      name: {type: string, description: The internal name.}
      label: {type: string}
      type: {type: string}
      options: {type: array, items: {$ref: '#/$defs/Choice'}}
  Choice:
    type: object
    required: [label, value]
    properties:
      label: {type: string}
      value: {type: string}
