$defs:
  Message:
    type: object
    required: [ts]
    properties:
      ts: {type: string, description: The id of the message within its conversation.}
      user: {type: string}
      bot_id: {type: string}
      subtype: {type: string}
      text: {type: string}
      thread_ts: {type: string, description: The ts of its thread's first message.}
      reply_count: {type: integer}
      reactions: {type: array, items: {$ref: '#/$defs/Reaction'}}
  MessageId:
    description: Where a message is, as replies and reactions need it.
    type: object
    required: [channel, ts]
    properties:
      channel: {type: string, description: The id of the conversation.}
      ts: {type: string, description: The id of the message within it.}
  Reaction:
    type: object
    required: [name, count, users]
    properties:
      name: {type: string}
      count: {type: integer}
      users: {type: array, items: {type: string}}
  Channel:
    description: A channel, or a direct conversation, which has little but an id.
    type: object
    required: [id]
    properties:
      id: {type: string}
      name: {type: string}
      is_private: {type: boolean}
      is_archived: {type: boolean}
      is_member: {type: boolean}
      num_members: {type: integer}
      topic:
        type: object
        properties:
          value: {type: string}
  User:
    type: object
    required: [id, name, profile]
    properties:
      id: {type: string}
      name: {type: string}
      real_name: {type: string}
      tz: {type: string, nullable: true}
      deleted: {type: boolean}
      is_bot: {type: boolean}
      profile: {$ref: '#/$defs/Profile'}
  Profile:
    type: object
    properties:
      display_name: {type: string}
      email: {type: string, description: 'Only with the scope users:read.email.'}
      title: {type: string}
  ResponseMetadata:
    type: object
    properties:
      next_cursor: {type: string, description: Empty on the last page.}
