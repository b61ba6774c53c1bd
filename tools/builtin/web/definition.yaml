name: web
description: >-
  Make an HTTP request to a public address and return the reply. Every call needs approval. A status of 400 or more is
  an error that holds the reply's body. A long page comes in parts: while the reply has `nextOffset`, call again with
  that as `offset`.
version: 1.0.0
tags: [http, fetch]
requires_approval: true
parameters:
  url: {type: string, required: true, maxLength: 16000, description: 'The whole URL, starting with https:// or http://.'}
  method: {type: string, enum: [GET, HEAD, POST, PUT, PATCH, DELETE], default: GET, description: The HTTP method.}
  headers: {type: object, description: 'Request headers, each a name and a text value.'}
  body:
    type: string
    description: The request's body. Unless `headers` has a Content-Type, it is labelled as JSON if it is JSON, and else as text.
  timeout: {type: number, format: integer, min: 1, max: 300000, default: 30000, description: The milliseconds to wait for the whole reply.}
  followRedirects: {type: boolean, default: true, description: 'Follow up to five redirects. If false, a redirect is returned as the reply.'}
  parseJson: {type: boolean, default: true, description: 'Give a JSON reply as a value, and not as text.'}
  maxSize: {type: number, format: integer, min: 1, max: 52428800, default: 10485760, description: Refuse a reply of more than this many bytes.}
  offset: {type: integer, min: 0, description: 'For GET: how many characters of the content to skip.'}
execution: {type: function, code: ./web.rs, timeout: 301000}
output_schema:
  type: object
  required: [statusCode, headers, size, format, content]
  properties:
    url: {type: string, description: 'Where the reply came from, after redirects.'}
    statusCode: {type: integer}
    contentType: {type: string}
    headers:
      type: object
      additionalProperties: {type: string}
      description: By lower-case name. The values of a repeated header are on separate lines.
    size: {type: integer, description: The body's size in bytes.}
    format:
      type: string
      enum: [json, text, base64]
      description: What `content` is. JSON with a number that would be rounded, or that comes in parts, is given as text.
    content: {description: The body.}
    nextOffset: {type: integer, description: 'The `offset` that gives the rest, if `content` stops short.'}
examples:
  - {name: Fetch a page, params: {url: 'https://example.com/'}}
