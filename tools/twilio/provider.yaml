type: provider
description: Twilio's REST API.
headers: {Content-Type: application/x-www-form-urlencoded}
authentication: {type: basic, username_env: TWILIO_ACCOUNT_SID, password_env: TWILIO_AUTH_TOKEN}
error_handling: {retry: 2}
