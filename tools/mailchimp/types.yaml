$defs:
  Audience:
    type: object
    required: [id, name]
    properties:
      id: {type: string}
      name: {type: string}
      date_created: {type: string}
      stats:
        type: object
        properties:
          member_count: {type: integer}
          unsubscribe_count: {type: integer}
  Member:
    type: object
    required: [id, email_address, status, list_id]
    properties:
      id: {type: string, description: The MD5 hash of the address in lower case.}
      email_address: {type: string}
      status: {$ref: '#/$defs/MemberStatus'}
      list_id: {type: string}
      merge_fields: {type: object}
      tags: {type: array, items: {$ref: '#/$defs/Tag'}}
      last_changed: {type: string}
  MemberStatus:
    type: string
    enum: [subscribed, unsubscribed, pending, cleaned, transactional, archived]
  Tag:
    type: object
    required: [id, name]
    properties:
      id: {type: integer}
      name: {type: string}
  Campaign:
    type: object
    required: [id, type, status]
    properties:
      id: {type: string}
      web_id: {type: integer}
      type: {type: string}
      status: {type: string, description: 'Such as save, which is a draft, schedule, sending or sent.'}
      create_time: {type: string}
      send_time: {type: string}
      archive_url: {type: string}
      emails_sent: {type: integer}
      recipients:
        type: object
        properties:
          list_id: {type: string}
          recipient_count: {type: integer}
      settings:
        type: object
        properties:
          subject_line: {type: string}
          preview_text: {type: string}
          title: {type: string}
          from_name: {type: string}
          reply_to: {type: string}
