name: execute
description: >-
  Run a shell command, or a program with arguments, and return what it prints. Every call needs approval. The command
  gets no input and few environment variables, and an exit code other than 0 is an error that holds its output.
version: 1.0.0
tags: [shell, command]
requires_approval: true
parameters:
  command:
    type: string
    required: true
    minLength: 1
    description: A command line for the shell. With `args`, it is only the program's name or path, and no shell is used.
  args: {type: array, items: {type: string}, description: 'The program''s arguments, each passed exactly as it is.'}
  cwd: {type: string, default: ., minLength: 1, description: 'Where to run it, which must be inside the allowed folders.'}
  timeout:
    type: number
    format: integer
    min: 1
    max: 600000
    default: 30000
    description: The milliseconds after which the command, and all that it started, is killed.
  shell: {type: string, minLength: 1, description: 'A shell that takes `-c`, such as `bash`. The default is `sh`, or `powershell` on Windows.'}
execution: {type: function, code: ./execute.rs, confirms: true, timeout: 601000}
output_schema:
  type: object
  required: [stdout, stderr, exitCode, duration]
  properties:
    stdout: {type: string}
    stderr: {type: string}
    exitCode: {type: integer}
    duration: {type: integer, description: Milliseconds.}
examples:
  - {name: A pipeline, params: {command: git log --oneline | head -5}}
  - {name: Arguments that need no quoting, params: {command: git, args: [commit, -m, Don't panic]}}
