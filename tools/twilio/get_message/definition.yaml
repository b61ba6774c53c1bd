name: twilio-get-message
description: Get one Twilio message, with its delivery status and any error.
version: '1.0.0'
parameters:
  account_sid:
    type: string
    pattern: ^AC[0-9a-fA-F]{32}$
    default_setting: TWILIO_ACCOUNT_SID
    example: AC00000000000000000000000000000000
    description: The account or subaccount. The operator's own if left out.
  message_sid:
    type: string
    required: true
    pattern: ^(SM|MM)[0-9a-fA-F]{32}$
    description: The message's sid, which starts with SM or MM.
execution:
  type: http
  method: GET
  url: https://api.twilio.com/2010-04-01/Accounts/{account_sid}/Messages/{message_sid}.json
output_schema: {$ref: '../types.yaml#/$defs/Message'}
examples:
  - name: Check a delivery
    params: {message_sid: SM00000000000000000000000000000000}
