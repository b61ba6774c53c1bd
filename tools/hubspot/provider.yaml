type: provider
description: HubSpot's CRM API.
authentication: {type: bearer, secret_env_var: MATIMO_HUBSPOT_API_KEY}
error_handling: {retry: 2}
errors:
  # A 429 has no Retry-After. These waits are those of HubSpot's own client.
  - {status: 429, pointer: /policyName, equals: TEN_SECONDLY_ROLLING, means: throttled, wait: {ms: 10000}}
  - {status: 429, pointer: /policyName, equals: DAILY, means: quota}
  - {status: 429, pointer: /message, contains: daily limit, means: quota}
  - {status: 429, pointer: /message, contains: your secondly limit, means: throttled, wait: {ms: 1000}}
  # A record that is locked, and an account that is being moved, whose reply has Retry-After.
  - {status: [423, 477], means: throttled, wait: {ms: 2000}}
oauth:
  authorization_url: https://app.hubspot.com/oauth/authorize
  token_url: https://api.hubapi.com/oauth/2026-03/token
  revocation_url: https://api.hubapi.com/oauth/2026-03/token/revoke
  # These are in every plan. HubSpot refuses to install an app that requires one that the account lacks.
  scopes:
    - oauth
    - crm.objects.companies.read
    - crm.objects.companies.write
    - crm.objects.contacts.read
    - crm.objects.contacts.write
    - crm.objects.deals.read
    - crm.objects.deals.write
