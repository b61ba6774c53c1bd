name: mailchimp-remove-list-member
description: >-
  Archive a member of a Mailchimp audience. Their data is kept. To only stop their mail, unsubscribe them instead.
version: '1.0.0'
requires_approval: true
parameters:
  list_id: {type: string, required: true, description: "The audience's id, from mailchimp-get-lists."}
  subscriber_hash:
    type: string
    required: true
    description: The member's email address, or their id, which is the MD5 hash of it in lower case.
execution:
  type: http
  method: DELETE
  url: https://{MAILCHIMP_SERVER_PREFIX}.api.mailchimp.com/3.0/lists/{list_id}/members/{subscriber_hash}
