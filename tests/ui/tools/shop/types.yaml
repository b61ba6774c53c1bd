$defs:
  Card: {type: object, required: [kind, number], properties: {kind: {const: card}, number: {type: string}}}
  Cash: {type: object, required: [kind], properties: {kind: {const: cash}}}
  Method: {oneOf: [{$ref: '#/$defs/Card'}, {$ref: '#/$defs/Cash'}]}
  Payment:
    type: object
    required: [id, method]
    properties: {id: {type: string, format: uuid}, method: {$ref: '#/$defs/Method'}}
