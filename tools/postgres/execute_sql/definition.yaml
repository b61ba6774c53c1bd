name: postgres-execute-sql
description: >-
  Run one SQL statement on the PostgreSQL database. A query that only reads runs at once. Anything that may change
  something needs approval, and is then committed. Each call is its own session and transaction, so put changes that
  belong together in one WITH statement or DO block. To find tables and columns, query `information_schema.columns`.
  While the reply has `nextOffset`, call again with that as `offset` for more rows.
version: 1.0.0
tags: [postgres, sql, database]
parameters:
  sql:
    type: string
    required: true
    minLength: 1
    maxLength: 1000000
    description: The statement. Write $1, $2 and so on where values go, and give those in `params`.
  params:
    type: array
    maxItems: 32767
    description: >-
      The values for $1, $2 and so on. Text is read as a literal of the type that the statement needs there, so give
      dates, exact decimals and `\x` bytes as text. A list is an SQL array or JSON, and an object is JSON.
  schema: {type: string, minLength: 1, maxLength: 63, description: 'A schema, spelled exactly, to look in first for names that have none.'}
  max_rows: {type: number, format: integer, min: 1, max: 100000, default: 1000, description: The most rows to return.}
  offset:
    type: integer
    min: 0
    max: 2000000000
    description: How many of a query's rows to skip, from the last reply's `nextOffset`. The query runs again, so give it an ORDER BY.
credentials:
  - {name: MATIMO_POSTGRES_URL, required: false}
  - {name: MATIMO_POSTGRES_HOST, required: false}
  - {name: MATIMO_POSTGRES_PORT, required: false, secret: false}
  - {name: MATIMO_POSTGRES_USER, required: false, secret: false}
  - {name: MATIMO_POSTGRES_PASSWORD, required: false}
  - {name: MATIMO_POSTGRES_DB, required: false, secret: false}
  - {name: MATIMO_POSTGRES_SSLMODE, required: false, secret: false}
  - {name: MATIMO_POSTGRES_SSLROOTCERT, required: false, secret: false}
execution: {type: function, code: ./execute_sql.rs}
output_schema:
  type: object
  required: [truncated, columns, rows]
  properties:
    rowCount: {type: integer, description: 'The rows that the statement gave or changed. Absent if a query was stopped at the limit.'}
    truncated: {type: boolean, description: 'Later rows were left out, because of `max_rows` or the size of the reply.'}
    nextOffset: {type: integer, description: 'The `offset` that gives the next rows. A statement that wrote has none: read its rows with a query.'}
    columns:
      type: array
      items:
        type: object
        required: [name, type]
        properties:
          name: {type: string, description: 'The key in each row. A repeated name gets a number, as in `id_2`.'}
          type: {type: string}
    rows: {type: array, items: {type: object}}
examples:
  - {name: A query with a value, params: {sql: 'SELECT id, total FROM orders WHERE placed_at > $1', params: ['2026-01-01']}}
