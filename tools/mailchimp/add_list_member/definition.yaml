name: mailchimp-add-list-member
description: Add a person to a Mailchimp audience. It fails if the address is already there.
version: '1.0.0'
requires_approval: model
parameters:
  list_id: {type: string, required: true, description: "The audience's id, from mailchimp-get-lists."}
  email_address: {type: string, required: true, minLength: 3, description: Their email address.}
  status:
    type: string
    required: true
    enum: [subscribed, unsubscribed, pending, cleaned, transactional]
    description: '`pending` sends a mail that asks them to confirm; use `subscribed` only if they have agreed already.'
  merge_fields: {type: object, description: 'Values by merge tag, such as FNAME and LNAME.'}
  tags: {type: array, items: {type: string}, description: The names of tags to give them.}
execution:
  type: http
  method: POST
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/lists/{list_id}/members
  body: {email_address: '{email_address}', status: '{status}', merge_fields: '{merge_fields}', tags: '{tags}'}
output_schema: {$ref: '../types.yaml#/$defs/Member'}
examples:
  - name: Ask someone to confirm
    params: {list_id: a1b2c3, email_address: ada@example.com, status: pending, merge_fields: {FNAME: Ada}}
