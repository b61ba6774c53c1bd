name: twilio-list-phone-numbers
description: List a Twilio account's own phone numbers, which are the ones that it can send from.
version: '1.0.0'
parameters:
  account_sid:
    type: string
    pattern: ^AC[0-9a-fA-F]{32}$
    default_setting: TWILIO_ACCOUNT_SID
    example: AC00000000000000000000000000000000
    description: The account or subaccount. The operator's own if left out.
  page_size:
    type: number
    format: integer
    min: 1
    max: 1000
    description: The most results on a page. 50 if left out.
  page: {type: number, format: integer, min: 0, description: The next page's number. It goes with page_token.}
  page_token: {type: string, description: The token that Twilio gave for the next page.}
execution:
  type: http
  method: GET
  url: https://api.twilio.com/2010-04-01/Accounts/{account_sid}/IncomingPhoneNumbers.json
  query_params: {PageSize: '{page_size}', Page: '{page}', PageToken: '{page_token}'}
  pagination: {type: next_url, items: /incoming_phone_numbers, next: /next_page_uri}
output_schema:
  type: object
  properties:
    incoming_phone_numbers: {type: array, items: {$ref: '../types.yaml#/$defs/PhoneNumber'}}
    next_page_uri: {type: string, nullable: true}
examples:
  - name: Find a sender
    params: {}
