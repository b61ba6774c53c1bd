name: slack_upload_file
description: >-
  Upload a file and share it in a Slack channel that the bot is in. Give either content (text) or file (bytes).
version: '1.0.0'
credentials: [SLACK_BOT_TOKEN]
parameters:
  filename:
    type: string
    required: true
    minLength: 1
    description: The name with its extension, such as report.csv.
  channel_id:
    type: string
    required: true
    description: The channel's id, such as C0123456789. A name does not work here.
  content: {type: string, minLength: 1, description: "The file's content, if it is text."}
  file: {type: string, format: binary, description: The file's bytes.}
  file_size:
    type: number
    format: integer
    min: 1
    description: The size in bytes. If it is given, content of any other size is refused.
  title: {type: string, description: The title that is shown. The file's name if left out.}
  initial_comment: {type: string, description: A message to post with the file.}
  thread_ts: {type: string, description: The ts of the thread to share it in.}
execution:
  type: function
  code: ./upload_file.rs
  timeout: 300000
notes: {scopes: ['files:write']}
output_schema:
  type: object
  required: [file_id]
  properties:
    file_id: {type: string, description: The id of the new file.}
examples:
  - name: Share a table
    params: {filename: totals.csv, channel_id: C0123456789, content: "region,total\nnorth,12\n"}
