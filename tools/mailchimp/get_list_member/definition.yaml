name: mailchimp-get-list-member
description: Read one member of a Mailchimp audience.
version: '1.0.0'
parameters:
  list_id: {type: string, required: true, description: "The audience's id, from mailchimp-get-lists."}
  subscriber_hash:
    type: string
    required: true
    description: The member's email address, or their id, which is the MD5 hash of it in lower case.
execution:
  type: http
  method: GET
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/lists/{list_id}/members/{subscriber_hash}
  query_params: {exclude_fields: _links}
output_schema: {$ref: '../types.yaml#/$defs/Member'}
