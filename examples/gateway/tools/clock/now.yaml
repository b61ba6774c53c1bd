name: clock_now
description: Tell the date and time in UTC.
read_only: true
requires_approval: false
execution:
  type: command
  command: date
  args: [-u, '+%Y-%m-%dT%H:%M:%SZ']
