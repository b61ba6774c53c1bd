name: post_message
description: Post a message to a channel.
parameters:
  channel: {type: string, required: true}
  text: {type: string, required: true}
output_schema: &output
  type: object
  properties: {ok: {type: boolean}, channel: {type: string}, ts: {type: string}}
execution:
  type: mcp
  tool: post_message
  structured: true
  contract:
    description: Post a message to a channel.
    inputSchema:
      type: object
      properties: {channel: {type: string}, text: {type: string}}
      required: [channel, text]
    outputSchema: *output
