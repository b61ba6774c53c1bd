name: ms_get_email
description: >-
  List or search the signed-in user's Outlook messages, with a preview of each. For a whole message, use ms_read_email.
  A search finds at most 1,000 messages.
version: '1.0.0'
read_only: true
credentials: [MICROSOFT_GRAPH_ACCESS_TOKEN]
parameters:
  folder_id:
    type: string
    minLength: 1
    description: A folder's id, or a name such as inbox, drafts or sentitems. Without it, all folders.
  search:
    type: string
    description: Words to find, which may name fields, as in `from:ada subject:budget`. It can't go with `filter`.
  filter: {type: string, description: 'An OData condition, such as `isRead eq false`.'}
  top: {type: number, format: integer, min: 1, max: 1000, default: 10, description: How many to return.}
  cursor: {type: string, description: The `next_cursor` of the previous page.}
execution:
  type: function
  code: ./get_email.rs
  timeout: 300000
  pagination: {type: cursor, items: /messages, next: /next_cursor, parameter: cursor}
notes: {scopes: [Mail.Read]}
output_schema:
  type: object
  required: [messages]
  properties:
    messages:
      type: array
      items:
        type: object
        required: [id]
        properties:
          id: {type: string}
          subject: {type: string}
          from: {type: string, description: The sender's address.}
          received_at: {type: string}
          body_preview: {type: string}
          is_read: {type: boolean}
          has_attachments: {type: boolean}
    next_cursor: {type: string}
examples:
  - name: Unread mail
    params: {folder_id: inbox, filter: isRead eq false}
