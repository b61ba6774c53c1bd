name: twilio-send-sms
description: >-
  Send a text message, which Twilio charges for. Success means that it is queued: twilio-get-message tells whether it
  was delivered.
version: '1.0.0'
requires_approval: true
parameters:
  account_sid:
    type: string
    pattern: ^AC[0-9a-fA-F]{32}$
    default_setting: TWILIO_ACCOUNT_SID
    example: AC00000000000000000000000000000000
    description: The account or subaccount. The operator's own if left out.
  to:
    type: string
    required: true
    minLength: 1
    description: The recipient's number in E.164, such as +15005550006.
  from: {type: string, description: One of the account's numbers or sender ids. Give this or messaging_service_sid.}
  messaging_service_sid:
    type: string
    pattern: ^MG[0-9a-fA-F]{32}$
    example: MG00000000000000000000000000000000
    description: The Messaging Service that picks the sender.
  body: {type: string, required: true, minLength: 1, maxLength: 1600, description: The text.}
  status_callback: {type: string, format: uri, description: A URL that Twilio calls when the message's status changes.}
execution:
  type: http
  method: POST
  url: https://api.twilio.com/2010-04-01/Accounts/{account_sid}/Messages.json
  body:
    To: '{to}'
    From: '{from}'
    MessagingServiceSid: '{messaging_service_sid}'
    Body: '{body}'
    StatusCallback: '{status_callback}'
output_schema: {$ref: '../types.yaml#/$defs/Message'}
examples:
  - name: Page someone
    params: {to: '+15005550006', from: '+15005550001', body: The site is down}
