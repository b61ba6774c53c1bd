type: provider
description: GitHub's REST API.
headers:
  Accept: application/vnd.github+json
  X-GitHub-Api-Version: '2026-03-10'
  User-Agent: matimo
authentication: {type: bearer, secret_env_var: GITHUB_TOKEN}
error_handling: {retry: 2}
errors:
  # When no header gives a time, GitHub asks for a minute, and may ban an integration that comes back sooner.
  - {status: [403, 429], contains: secondary rate, means: throttled, wait: {ms: 60000}}
oauth:
  authorization_url: https://github.com/login/oauth/authorize
  device_authorization_url: https://github.com/login/device/code
  token_url: https://github.com/login/oauth/access_token
  # Not delete_repo: deleting a repository takes a token that was made for it.
  scopes: [repo, 'read:org']
