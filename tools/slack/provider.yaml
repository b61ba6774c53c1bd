type: provider
description: Slack's Web API.
headers: {Content-Type: application/json; charset=utf-8}
authentication: {type: bearer, secret_env_var: SLACK_BOT_TOKEN}
# Slack answers 200 to everything, and says in words what others say by their status.
success_when: {pointer: /ok, equals: true, error: /error}
error_handling: {retry: 2}
errors:
  - {equals: [invalid_auth, not_authed, token_expired, token_revoked, account_inactive], means: unauthorized}
  - {equals: [missing_scope, no_permission, not_allowed_token_type], means: forbidden}
  - {equals: [ratelimited, rate_limited], means: throttled}
  - {equals: [internal_error, fatal_error], means: server_error}
  - {equals: service_unavailable, means: unavailable}
oauth:
  authorization_url: https://slack.com/oauth/v2/authorize
  token_url: https://slack.com/api/oauth.v2.access
  # No revocation_url: revoking a bot's token deactivates the bot and removes it from all its channels.
  token_types: [bot]
  scope_separator: ','
  scopes:
    - channels:history
    - channels:join
    - channels:manage
    - channels:read
    - channels:write.topic
    - chat:write
    - files:write
    - groups:history
    - groups:read
    - groups:write
    - groups:write.topic
    - im:history
    - im:read
    - im:write
    - mpim:history
    - mpim:read
    - mpim:write
    - reactions:read
    - reactions:write
    - users:read
    - users:read.email
