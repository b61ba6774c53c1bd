name: complete_upload
description: Finish an upload and share the file.
version: '1.0.0'
parameters:
  file_id: {type: string, required: true, description: The id that the upload was given.}
  channel_id:
    type: string
    required: true
    description: The channel's id, such as C0123456789. A name does not work here.
  title: {type: string, description: The title that is shown. The file's name if left out.}
  initial_comment: {type: string, description: A message to post with the file.}
  thread_ts: {type: string, description: The ts of the thread to share it in.}
execution:
  type: http
  method: POST
  url: https://slack.com/api/files.completeUploadExternal
  body:
    files: [{id: '{file_id}', title: '{title}'}]
    channel_id: '{channel_id}'
    initial_comment: '{initial_comment}'
    thread_ts: '{thread_ts}'
notes: {scopes: ['files:write']}
