name: mailchimp-update-member-tags
description: Give tags to a member of a Mailchimp audience, or take them away.
version: '1.0.0'
requires_approval: model
parameters:
  list_id: {type: string, required: true, description: "The audience's id, from mailchimp-get-lists."}
  subscriber_hash:
    type: string
    required: true
    description: The member's id, from mailchimp-get-list-member. It is the MD5 hash of their address in lower case.
  tags:
    type: array
    required: true
    minItems: 1
    description: The tags to change.
    items:
      type: object
      properties:
        name: {type: string, required: true}
        status: {type: string, required: true, enum: [active, inactive], description: '`inactive` takes it away.'}
execution:
  type: http
  method: POST
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/lists/{list_id}/members/{subscriber_hash}/tags
  body: {tags: '{tags}'}
examples:
  - name: Tag a customer
    params: {list_id: a1b2c3, subscriber_hash: 62eeb292278cc15f5817cb78f7790b08, tags: [{name: vip, status: active}]}
