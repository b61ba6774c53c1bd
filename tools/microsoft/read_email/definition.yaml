name: ms_read_email
description: Read the whole of one Outlook message, as plain text.
version: '1.0.0'
parameters:
  message_id: {type: string, required: true, description: "The message's id, from ms_get_email."}
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/me/messages/{message_id}
  headers: {Prefer: outlook.body-content-type="text"}
  query_params: {$select: 'id,subject,receivedDateTime,webLink,from,toRecipients,ccRecipients,hasAttachments,body'}
notes: {scopes: [Mail.Read]}
output_schema: {$ref: '../types.yaml#/$defs/Message'}
