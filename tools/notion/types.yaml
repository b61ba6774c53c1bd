# An integration that may not read an object gets little more than its id.
$defs:
  Page:
    description: A page, or a row of a data source.
    type: object
    required: [id]
    properties:
      id: {type: string}
      url: {type: string}
      in_trash: {type: boolean}
      last_edited_time: {type: string}
      properties: {type: object, description: 'The values, by property name.'}
  PageMarkdown:
    type: object
    required: [markdown, truncated, unknown_block_ids]
    properties:
      markdown: {type: string}
      truncated: {type: boolean, description: Whether some blocks were left out.}
      unknown_block_ids:
        type: array
        items: {type: string}
        description: The blocks that were left out. Each can be read as a page_id.
  Rows:
    type: object
    required: [results, has_more]
    properties:
      results: {type: array, items: {$ref: '#/$defs/Page'}}
      has_more: {type: boolean}
      next_cursor: {type: string, nullable: true}
  Database:
    type: object
    required: [id]
    properties:
      id: {type: string}
      url: {type: string}
      title: {type: array, items: {$ref: '#/$defs/RichText'}}
      data_sources:
        type: array
        items:
          type: object
          required: [id, name]
          properties:
            id: {type: string}
            name: {type: string}
  DataSource:
    description: One table of a database.
    type: object
    required: [id]
    properties:
      id: {type: string}
      url: {type: string}
      title: {type: array, items: {$ref: '#/$defs/RichText'}}
      parent:
        type: object
        properties:
          database_id: {type: string}
      properties: {type: object, description: 'The columns, by name.'}
  RichText:
    description: A run of text in one style.
    type: object
    required: [plain_text]
    properties:
      plain_text: {type: string}
  User:
    type: object
    required: [id]
    properties:
      id: {type: string}
      type: {type: string, enum: [person, bot]}
      name: {type: string, nullable: true}
      person:
        type: object
        properties:
          email: {type: string}
  Comment:
    type: object
    required: [id]
    properties:
      id: {type: string}
      discussion_id: {type: string}
      created_time: {type: string}
      created_by:
        type: object
        required: [id]
        properties:
          id: {type: string}
      rich_text: {type: array, items: {$ref: '#/$defs/RichText'}}
