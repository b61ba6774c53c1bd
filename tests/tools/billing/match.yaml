name: billing_match
description: Recursive forms that differ only after the part that they share.
execution: {type: http, method: GET, url: 'https://api.example/match'}
output_schema: {$ref: '#/$defs/Link'}
$defs:
  Link:
    oneOf:
      - {title: Counted, type: object, properties: {next: {$ref: '#/$defs/Link'}, value: {type: integer}}}
      - {title: Flagged, type: object, properties: {next: {$ref: '#/$defs/Link'}, value: {type: boolean}}}
