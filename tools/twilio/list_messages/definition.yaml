name: twilio-list-messages
description: List the messages that a Twilio account sent and received, newest first.
version: '1.0.0'
parameters:
  account_sid:
    type: string
    pattern: ^AC[0-9a-fA-F]{32}$
    default_setting: TWILIO_ACCOUNT_SID
    example: AC00000000000000000000000000000000
    description: The account or subaccount. The operator's own if left out.
  to: {type: string, description: 'Only those to this number, in E.164.'}
  from: {type: string, description: Only those from this number or sender id.}
  date_sent: {type: string, format: date, description: 'Only those sent on this day, in GMT, written 2026-01-31.'}
  sent_after:
    type: string
    format: date
    description: Only those sent on or after this day, in GMT, written 2026-01-31.
  sent_before:
    type: string
    format: date
    description: Only those sent on or before this day, in GMT, written 2026-01-31.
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
  url: https://api.twilio.com/2010-04-01/Accounts/{account_sid}/Messages.json
  query_params:
    To: '{to}'
    From: '{from}'
    DateSent: '{date_sent}'
    DateSent>: '{sent_after}'
    DateSent<: '{sent_before}'
    PageSize: '{page_size}'
    Page: '{page}'
    PageToken: '{page_token}'
  pagination: {type: next_url, items: /messages, next: /next_page_uri}
output_schema:
  type: object
  properties:
    messages: {type: array, items: {$ref: '../types.yaml#/$defs/Message'}}
    next_page_uri: {type: string, nullable: true}
examples:
  - name: To one number this year
    params: {to: '+15005550006', sent_after: '2026-01-01'}
