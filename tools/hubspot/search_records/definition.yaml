name: hubspot-search-records
description: >-
  Find HubSpot records of one type by words or by the values of their properties. A change can take some seconds to show
  here, and no search goes past 10,000 results.
version: '1.0.0'
read_only: true
parameters:
  object_type:
    type: string
    required: true
    description: An object type, such as contacts, deals, tickets or notes, or a type id such as 2-123456.
  query: {type: string, maxLength: 3000, description: 'Words to look for in names, addresses and the like.'}
  filterGroups:
    type: array
    maxItems: 5
    description: A record must pass all the filters of at least one group.
    items:
      type: object
      properties:
        filters:
          type: array
          required: true
          maxItems: 6
          items:
            type: object
            properties:
              propertyName: {type: string, required: true}
              operator:
                type: string
                required: true
                enum: [EQ, NEQ, LT, LTE, GT, GTE, BETWEEN, IN, NOT_IN, HAS_PROPERTY, NOT_HAS_PROPERTY, CONTAINS_TOKEN,
                  NOT_CONTAINS_TOKEN]
              value: {type: string, description: What to compare with. A time is milliseconds since 1970.}
              highValue: {type: string, description: The upper end for BETWEEN.}
              values: {type: array, items: {type: string}, description: 'The list for IN and NOT_IN, in lower case.'}
  sorts:
    type: array
    maxItems: 1
    description: The order of the results.
    items:
      type: object
      properties:
        propertyName: {type: string, required: true}
        direction: {type: string, required: true, enum: [ASCENDING, DESCENDING]}
  properties:
    type: array
    items: {type: string}
    description: The internal names of the properties to return. Without it, only a few come back.
  limit: {type: number, format: integer, min: 1, max: 200, default: 10, description: How many to return.}
  after: {type: string, description: The `paging.next.after` of the previous page.}
execution:
  type: http
  method: POST
  url: https://api.hubapi.com/crm/objects/2026-09/{object_type}/search
  body:
    query: '{query}'
    filterGroups: '{filterGroups}'
    sorts: '{sorts}'
    properties: '{properties}'
    limit: '{limit}'
    after: '{after}'
  pagination: {type: cursor, items: /results, next: /paging/next/after, parameter: after, total: /total, max_items: 10000}
output_schema:
  type: object
  required: [total, results]
  properties:
    total: {type: integer}
    results: {type: array, items: {$ref: '../types.yaml#/$defs/Record'}}
    paging: {$ref: '../types.yaml#/$defs/Paging'}
examples:
  - name: Find a company
    params: {object_type: companies, query: acme}
  - name: The largest deals
    params:
      object_type: deals
      filterGroups: [{filters: [{propertyName: amount, operator: GT, value: '10000'}]}]
      sorts: [{propertyName: amount, direction: DESCENDING}]
