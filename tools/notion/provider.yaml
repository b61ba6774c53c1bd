type: provider
description: Notion's API.
headers: {Notion-Version: '2026-03-11'}
authentication: {type: bearer, secret_env_var: NOTION_API_KEY}
error_handling: {retry: 2}
errors:
  # Overloaded. Notion's own client repeats any request after it.
  - {status: 529, means: throttled}
oauth:
  authorization_url: https://api.notion.com/v1/oauth/authorize
  token_url: https://api.notion.com/v1/oauth/token
  client_authentication: basic
  authorization_params: {owner: user}
