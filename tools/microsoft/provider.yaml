type: provider
description: Microsoft Graph, as the signed-in user.
authentication: {type: bearer, secret_env_var: MICROSOFT_GRAPH_ACCESS_TOKEN}
error_handling: {retry: 2}
oauth:
  authorization_url: https://login.microsoftonline.com/{MICROSOFT_GRAPH_TENANT_ID}/oauth2/v2.0/authorize
  device_authorization_url: https://login.microsoftonline.com/{MICROSOFT_GRAPH_TENANT_ID}/oauth2/v2.0/devicecode
  token_url: https://login.microsoftonline.com/{MICROSOFT_GRAPH_TENANT_ID}/oauth2/v2.0/token
  defaults: {MICROSOFT_GRAPH_TENANT_ID: common}
  client_id_env: MICROSOFT_GRAPH_CLIENT_ID
  client_secret_env: MICROSOFT_GRAPH_CLIENT_SECRET
  scopes:
    - offline_access
    - Calendars.ReadWrite
    - Channel.ReadBasic.All
    - ChannelMessage.Send
    # Search lists only the Read forms of the Files and Sites permissions.
    - Files.Read.All
    - Files.ReadWrite.All
    - Mail.Read
    - Mail.Send
    - Sites.Read.All
    - Sites.ReadWrite.All
    - Team.ReadBasic.All
