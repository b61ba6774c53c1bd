swagger: '2.0'
info: {title: Pets, version: '1'}
host: pets.test
basePath: /v2
schemes: [http, https]
produces: [application/xml, application/json]
securityDefinitions: {login: {type: basic}, key: {type: apiKey, in: header, name: X-Key}}
security: [{key: []}]
parameters:
  id: {name: id, in: path, required: true, type: integer, minimum: 1}
responses:
  Pet:
    description: A pet.
    schema: {$ref: '#/definitions/Pet'}
    examples: {application/json: {name: Rex}}
paths:
  /pets/{id}:
    parameters: [{$ref: '#/parameters/id'}]
    get:
      operationId: getPet
      parameters:
        - {name: a, in: query, type: array, items: {type: string}}
        - {name: b, in: query, type: array, items: {type: string}, collectionFormat: multi}
        - {name: c, in: query, type: array, items: {type: string}, collectionFormat: tsv}
        - {name: d, in: header, type: array, items: {type: string}, collectionFormat: pipes}
      responses: {200: {$ref: '#/responses/Pet'}}
    put:
      operationId: updatePet
      security: [{login: []}]
      parameters: [{name: pet, in: body, required: true, schema: {$ref: '#/definitions/Pet'}}]
    post:
      operationId: addPhoto
      parameters:
        - {name: photo, in: formData, type: file, required: true}
        - {name: caption, in: formData, type: string, description: A few words.}
    patch:
      operationId: tagPet
      parameters: [{name: tags, in: formData, type: array, items: {type: string}}]
definitions:
  Pet:
    required: [name, age]
    properties:
      name: {type: string}
      age: {type: integer}
      owner: {type: string, x-nullable: true}
