type: provider
description: The Gmail API.
authentication: {type: bearer, secret_env_var: GMAIL_ACCESS_TOKEN}
error_handling: {retry: 2}
errors:
  - {status: [403, 429], pointer: /error/errors/0/reason, equals: dailyLimitExceeded, means: quota}
  # Gmail sends no Retry-After header. Its message has the time, which for a sending limit can be hours away.
  - status: 403
    pointer: /error/errors/0/reason
    equals: [rateLimitExceeded, userRateLimitExceeded]
    means: throttled
    wait: {after: Retry after}
  - {status: 429, means: throttled, wait: {after: Retry after}}
oauth:
  authorization_url: https://accounts.google.com/o/oauth2/v2/auth
  token_url: https://oauth2.googleapis.com/token
  revocation_url: https://oauth2.googleapis.com/revoke
  # Google gives a refresh token only with these.
  authorization_params: {access_type: offline, prompt: consent}
  # It allows every tool but gmail-delete-message.
  scopes: ['https://www.googleapis.com/auth/gmail.modify']
