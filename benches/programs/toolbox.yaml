# The benchmark's `post_message` for Google's MCP Toolbox.
sources:
  mock:
    kind: http
    baseUrl: ${MOCK_URL}
    allowPrivateNetworks: true
    headers:
      Authorization: Bearer ${MOCK_TOKEN}
tools:
  post_message:
    kind: http
    source: mock
    description: Post a message to a channel.
    method: POST
    path: /post
    headers:
      Content-Type: application/json
    requestBody: '{"channel": {{json .channel}}, "text": {{json .text}}}'
    bodyParams:
      - {name: channel, type: string, description: Where to post.}
      - {name: text, type: string, description: What to say.}
