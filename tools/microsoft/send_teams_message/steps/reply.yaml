name: reply
description: Reply to a post in a channel.
parameters:
  team_id: {type: string, required: true}
  channel_id: {type: string, required: true}
  message_id: {type: string, required: true}
  body: {type: object, required: true}
execution:
  type: http
  method: POST
  url: https://graph.microsoft.com/v1.0/teams/{team_id}/channels/{channel_id}/messages/{message_id}/replies
  body: {body: '{body}'}
examples:
  - name: Plain text
    params: {team_id: t1, channel_id: c1, message_id: m1, body: {contentType: text, content: Hello}}
