name: mailchimp-update-list-member
description: Change a Mailchimp member's status, address or merge fields, leaving the rest as it is.
version: '1.0.0'
requires_approval: model
parameters:
  list_id: {type: string, required: true, description: "The audience's id, from mailchimp-get-lists."}
  subscriber_hash:
    type: string
    required: true
    description: The member's email address, or their id, which is the MD5 hash of it in lower case.
  status:
    type: string
    enum: [subscribed, unsubscribed, pending, cleaned]
    description: '`pending` sends a mail that asks them to confirm; use `subscribed` only if they have agreed already.'
  email_address: {type: string, minLength: 3, description: Their new email address.}
  merge_fields: {type: object, description: 'Values by merge tag, such as FNAME and LNAME.'}
execution:
  type: http
  method: PATCH
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/lists/{list_id}/members/{subscriber_hash}
  body: {status: '{status}', email_address: '{email_address}', merge_fields: '{merge_fields}'}
output_schema: {$ref: '../types.yaml#/$defs/Member'}
examples:
  - name: Unsubscribe
    params: {list_id: a1b2c3, subscriber_hash: ada@example.com, status: unsubscribed}
  - name: Correct a name
    params: {list_id: a1b2c3, subscriber_hash: ada@example.com, merge_fields: {LNAME: King}}
