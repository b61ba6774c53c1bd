type: provider
description: Mailchimp's Marketing API.
authentication: {type: bearer, secret_env_var: MAILCHIMP_API_KEY}
error_handling: {retry: 2}
oauth:
  authorization_url: https://login.mailchimp.com/oauth2/authorize
  token_url: https://login.mailchimp.com/oauth2/token
