name: github-update-code-alert
description: Dismiss or reopen a GitHub code scanning alert. Only a new scan can mark one as fixed.
version: '1.0.0'
requires_approval: true
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  alert_number: {type: number, format: integer, required: true, min: 1, description: The alert's number.}
  state: {type: string, required: true, enum: [open, dismissed], description: The new state.}
  dismissed_reason:
    type: string
    enum: [false positive, won't fix, used in tests, mitigated]
    description: Why it is dismissed. A dismissal needs one.
  dismissed_comment: {type: string, maxLength: 280, description: A note on the dismissal.}
execution:
  type: http
  method: PATCH
  url: https://api.github.com/repos/{owner}/{repo}/code-scanning/alerts/{alert_number}
  body: {state: '{state}', dismissed_reason: '{dismissed_reason}', dismissed_comment: '{dismissed_comment}'}
output_schema: {$ref: '../types.yaml#/$defs/CodeAlert'}
examples:
  - name: Dismiss
    params: {owner: acme, repo: widgets, alert_number: 3, state: dismissed, dismissed_reason: used in tests}
