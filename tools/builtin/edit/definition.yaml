name: edit
description: >-
  Change whole lines of a text file, or create a file. Read the lines first, and remember that an edit renumbers those
  after it. The change happens entirely or not at all, and the file keeps its line endings, encoding, permissions and
  links. Only files inside the allowed folders can be changed.
version: 1.0.0
tags: [file, write]
requires_approval: true
parameters:
  filePath: {type: string, required: true, minLength: 1, description: 'The file, as an absolute path or one from the first allowed folder.'}
  operation:
    type: string
    required: true
    enum: [insert, replace, delete, append, create]
    description: >-
      `insert` adds lines before `startLine`, `replace` and `delete` act on `startLine` to `endLine`, `append` adds lines
      at the end, and `create` writes a file that does not exist yet, with any missing folders.
  content: {type: string, description: The new lines. Every operation but `delete` needs them.}
  startLine: {type: number, format: integer, min: 1, description: 'For `insert`, `replace` and `delete`: the line to act on, counting from 1.'}
  endLine: {type: number, format: integer, min: 1, description: 'For `replace` and `delete`: the last line to act on, if there are several.'}
  expectedContent:
    type: string
    description: >-
      The whole lines that are there now: for `replace` and `delete` all that they act on, and for `insert` between two
      lines the one at `startLine`. These need it, and change nothing if it differs.
  backup:
    type: boolean
    default: false
    description: Keep the old file beside it as `NAME.backup`, or `NAME.backup.2` and so on if that exists.
execution: {type: function, code: ./edit.rs, confirms: true}
output_schema:
  type: object
  required: [filePath, linesAffected, newLineCount]
  properties:
    filePath: {type: string}
    linesAffected: {type: integer, description: 'The lines removed, or else the lines added.'}
    previousContent: {type: string, description: The lines that were removed.}
    newLineCount: {type: integer, description: The lines in the file now.}
    backupPath: {type: string}
examples:
  - {name: Replace a line, params: {filePath: Cargo.toml, operation: replace, startLine: 3, expectedContent: version = "1.0.0", content: version = "1.1.0"}}
