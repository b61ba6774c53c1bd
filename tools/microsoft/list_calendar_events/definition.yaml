name: ms_list_calendar_events
description: >-
  List the signed-in user's Outlook events between two times, earliest first, with each repeat of a series. Their times
  are in UTC.
version: '1.0.0'
parameters:
  start:
    type: string
    required: true
    format: date-time
    description: The start of the range, such as 2027-01-04T00:00:00Z.
  end: {type: string, required: true, format: date-time, description: Its end.}
  top: {type: number, format: integer, min: 1, max: 1000, default: 25, description: How many to return.}
  skip: {type: number, format: integer, min: 0, description: The `$skip` in the previous page's link.}
  skiptoken: {type: string, description: The `$skiptoken` in the previous page's link.}
execution:
  type: http
  method: GET
  url: https://graph.microsoft.com/v1.0/me/calendarView
  query_params:
    startDateTime: '{start}'
    endDateTime: '{end}'
    $orderby: start/dateTime
    $top: '{top}'
    $skip: '{skip}'
    $select: 'id,subject,webLink,start,end,isAllDay,isCancelled,location,organizer'
    $skiptoken: '{skiptoken}'
  pagination: {type: next_url, items: /value, next: /@odata.nextLink}
notes: {scopes: [Calendars.Read]}
output_schema:
  type: object
  required: [value]
  properties:
    value: {type: array, items: {$ref: '../types.yaml#/$defs/Event'}}
