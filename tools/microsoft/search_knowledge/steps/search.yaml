name: search
description: One page of a search.
read_only: true
parameters:
  query: {type: string, required: true}
  template: {type: string}
  entity_types: {type: array, items: {type: string, example: driveItem}}
  from: {type: number, format: integer}
  size: {type: number, format: integer}
execution:
  type: http
  method: POST
  url: https://graph.microsoft.com/v1.0/search/query
  body:
    requests:
      - entityTypes: '{entity_types}'
        query: {queryString: '{query}', queryTemplate: '{template}'}
        from: '{from}'
        size: '{size}'
output_schema:
  type: object
  properties:
    value:
      type: array
      items:
        type: object
        properties:
          hitsContainers:
            type: array
            items:
              type: object
              properties:
                total: {type: integer}
                moreResultsAvailable: {type: boolean}
                hits:
                  type: array
                  items:
                    type: object
                    properties:
                      rank: {type: integer}
                      summary: {type: string}
                      resource:
                        type: object
                        properties:
                          id: {type: string}
                          name: {type: string}
                          displayName: {type: string}
                          webUrl: {type: string}
                          lastModifiedDateTime: {type: string}
                          parentReference:
                            type: object
                            properties:
                              driveId: {type: string}
