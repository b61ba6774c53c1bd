name: create_event
description: Create an event.
parameters:
  subject: {type: string, required: true}
  start: {type: string, required: true}
  end: {type: string, required: true}
  timezone: {type: string}
  body: {type: object}
  attendees: {type: array}
  location: {type: string}
  is_online_meeting: {type: boolean}
  transaction_id: {type: string}
execution:
  type: http
  method: POST
  url: https://graph.microsoft.com/v1.0/me/events
  body:
    subject: '{subject}'
    start: {dateTime: '{start}', timeZone: '{timezone}'}
    end: {dateTime: '{end}', timeZone: '{timezone}'}
    body: '{body}'
    attendees: '{attendees}'
    location: {displayName: '{location}'}
    isOnlineMeeting: '{is_online_meeting}'
    transactionId: '{transaction_id}'
output_schema:
  type: object
  required: [id]
  properties:
    id: {type: string}
    webLink: {type: string}
    onlineMeeting:
      type: object
      properties:
        joinUrl: {type: string}
examples:
  - name: A meeting
    params:
      subject: Planning
      start: '2027-01-04T09:00:00'
      end: '2027-01-04T10:00:00'
      body: {contentType: text, content: Next quarter}
      attendees: [{emailAddress: {address: ada@example.com}, type: required}]
