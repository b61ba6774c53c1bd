name: post
description: Start a conversation in a channel.
parameters:
  team_id: {type: string, required: true}
  channel_id: {type: string, required: true}
  body: {type: object, required: true}
execution:
  type: http
  method: POST
  url: https://graph.microsoft.com/v1.0/teams/{team_id}/channels/{channel_id}/messages
  body: {body: '{body}'}
examples:
  - name: Plain text
    params: {team_id: t1, channel_id: c1, body: {contentType: text, content: Hello}}
