name: search
description: >-
  Find the lines that hold some text, in the files under a folder. Files that Git ignores, links and files that are not
  text are passed over. While the reply has `nextOffset`, call again with that as `offset` for more. Only the allowed
  folders can be searched.
version: 1.0.0
tags: [file, search, grep]
read_only: true
requires_approval: true
parameters:
  query: {type: string, required: true, minLength: 1, maxLength: 2000, description: The text to find. A match lies within one line.}
  directory: {type: string, default: ., minLength: 1, description: 'The folder or file to search, as an absolute path or one from the first allowed folder.'}
  filePattern:
    type: string
    maxLength: 500
    description: Search only the files that match this glob. `*.rs` matches at any depth, and `src/**/*.rs` from `directory`.
  isRegex: {type: boolean, default: false, description: 'Read `query` as a regular expression, without look-around or back-references.'}
  caseSensitive: {type: boolean, default: false, description: Tell upper case from lower.}
  excludePatterns:
    type: array
    items: {type: string, maxLength: 500}
    maxItems: 100
    description: Globs of the files and folders to leave out.
  includeIgnored: {type: boolean, default: false, description: Also search what `.gitignore` files name.}
  maxResults: {type: number, format: integer, min: 1, max: 1000, default: 50, description: The most matching lines to return.}
  offset: {type: integer, min: 0, description: How many matching lines to skip.}
  contextLines: {type: number, format: integer, min: 0, max: 20, default: 2, description: How many lines to show on each side of a match.}
execution: {type: function, code: ./search.rs, confirms: true}
output_schema:
  type: object
  required: [matches, truncated, filesSearched, filesSkipped]
  properties:
    matches:
      type: array
      items:
        type: object
        required: [filePath, lineNumber, lineContent, matchIndex, before, after]
        properties:
          filePath: {type: string}
          lineNumber: {type: integer}
          lineContent: {type: string, description: 'The line, or 500 characters of it around the match, with `…` for the rest.'}
          matchIndex: {type: integer, description: The characters in the whole line before the match.}
          before: {type: array, items: {type: string}}
          after: {type: array, items: {type: string}}
    truncated: {type: boolean, description: There are more matches than this reply holds.}
    nextOffset: {type: integer, description: The `offset` that gives the next matches.}
    filesSearched: {type: integer}
    filesSkipped: {type: integer, description: 'The files and folders that are not text, are too large or could not be read.'}
examples:
  - {name: Find a function, params: {query: 'fn \w+_token', isRegex: true, filePattern: '*.rs'}}
