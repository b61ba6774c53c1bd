name: read
description: >-
  Read a text file, or a range of its lines. A long file comes in parts: while the reply has `nextLine`, call again with
  that as `startLine`, and with any `nextColumn` as `startColumn`. Only files inside the allowed folders can be read.
version: 1.0.0
tags: [file, read]
read_only: true
requires_approval: true
parameters:
  filePath: {type: string, required: true, minLength: 1, description: 'The file, as an absolute path or one from the first allowed folder.'}
  startLine: {type: number, format: integer, min: 1, default: 1, description: 'The first line to return, counting from 1.'}
  startColumn: {type: integer, min: 1, description: 'The first character of that line to return, counting from 1.'}
  endLine: {type: number, format: integer, min: 1, description: The last line to return. Leave it out to go to the end.}
  encoding:
    type: string
    enum: [utf8, utf16, ascii, latin1]
    default: utf8
    description: How to decode a file that has no byte order mark. `utf16` is little-endian.
  maxLines: {type: number, format: integer, min: 1, default: 10000, description: The most lines in one reply.}
execution: {type: function, code: ./read.rs, confirms: true}
output_schema:
  type: object
  required: [filePath, content, encoding, lineCount, readLines, size]
  properties:
    filePath: {type: string}
    content: {type: string, description: 'The lines, with their own endings.'}
    encoding: {type: string}
    lineCount: {type: integer, description: The lines in the whole file.}
    readLines: {type: integer, description: The lines in `content`.}
    nextLine: {type: integer, description: 'Where to go on, if the reply stops short of what was asked for.'}
    nextColumn: {type: integer, description: 'Where in `nextLine` to go on, if that line is too long for one reply.'}
    size: {type: integer, description: The file's size in bytes.}
examples:
  - {name: Part of a file, params: {filePath: src/main.rs, startLine: 20, endLine: 60}}
