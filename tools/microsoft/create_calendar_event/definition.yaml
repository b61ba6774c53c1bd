name: ms_create_calendar_event
description: >-
  Add an event to the signed-in user's Outlook calendar. Attendees are sent an invitation, so naming any needs approval.
version: '1.0.0'
credentials: [MICROSOFT_GRAPH_ACCESS_TOKEN]
parameters:
  subject: {type: string, required: true, minLength: 1, description: The event's title.}
  start:
    type: string
    required: true
    pattern: '^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?Z?$'
    description: When it starts in `timezone`, with no offset, such as 2027-01-04T09:00:00.
  end:
    type: string
    required: true
    pattern: '^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?Z?$'
    description: When it ends, written in the same way.
  timezone: {type: string, default: UTC, description: 'A time zone, such as Europe/Berlin or Pacific Standard Time.'}
  body: {type: string, description: 'Its agenda, as plain text.'}
  attendees: {type: array, items: {type: string}, maxItems: 500, description: The addresses to invite.}
  location: {type: string, description: Where it is.}
  is_online_meeting: {type: boolean, default: false, description: Give it a Teams link.}
  transaction_id:
    type: string
    description: A unique text of your own. Repeating a call with it does not add a second event.
execution:
  type: function
  code: ./create_calendar_event.rs
  timeout: 300000
notes: {scopes: [Calendars.ReadWrite]}
output_schema:
  type: object
  required: [event_id]
  properties:
    event_id: {type: string}
    web_link: {type: string}
    join_url: {type: string}
examples:
  - name: Block an hour
    params: {subject: Planning, start: '2027-01-04T09:00:00', end: '2027-01-04T10:00:00'}
