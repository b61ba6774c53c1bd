$defs:
  Card:
    type: object
    required: [kind, number]
    properties: {kind: {const: card}, number: {type: string}, label: {type: string, nullable: true}}
  Bank:
    type: object
    required: [kind, iban]
    properties: {kind: {const: bank}, iban: {type: string}}
  Method:
    oneOf: [{$ref: '#/$defs/Card'}, {$ref: '#/$defs/Bank'}]
    discriminator: {propertyName: kind}
  Status: {type: string, enum: [open, paid]}
  Payment:
    type: object
    required: [id, method, note]
    properties:
      id: {type: integer}
      method: {$ref: '#/$defs/Method'}
      note: {type: string, nullable: true}
      status: {$ref: '#/$defs/Status'}
      amounts: {type: array, items: {type: integer}}
      fees: {type: object, additionalProperties: {type: number}}
      refund_of: {$ref: '#/$defs/Payment'}
      sources: {type: array, items: {type: string, format: ipv4}}
      payer: {$ref: '#/$defs/Payer'}
  Payer:
    description: Forms that only their type or their keys tell apart.
    anyOf:
      - {const: anonymous}
      - {type: string}
      - {type: integer}
      - {title: Person, type: object, properties: {name: {type: string}}}
      - {title: Company, type: object, properties: {name: {type: string}, vat: {type: string}}}
  Rule:
    oneOf:
      - {title: All, type: object, required: [all], properties: {all: {type: array, items: {$ref: '#/$defs/Rule'}}}}
      - {title: Not, type: object, required: [not], properties: {not: {$ref: '#/$defs/Rule'}}}
      - {type: boolean}
  Account:
    type: object
    required: [name, children]
    properties:
      name: {type: string}
      children: {type: array, items: {$ref: '#/$defs/Account'}}
    additionalProperties: {type: integer}
  Outline: {type: array, items: {$ref: '#/$defs/Outline'}}
  Refusal:
    description: The body of an error, which no tool refers to.
    type: object
    required: [reason]
    properties: {reason: {type: string}}
