name: github-update-issue
description: Edit, close or reopen a GitHub issue or pull request. What is left out stays as it is.
version: '1.0.0'
requires_approval: true
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  issue_number:
    type: number
    format: integer
    required: true
    min: 1
    description: The number of the issue or pull request.
  title: {type: string, minLength: 1, description: The new title.}
  body: {type: string, description: 'The new text, in Markdown.'}
  state: {type: string, enum: [open, closed], description: The new state.}
  state_reason: {type: string, enum: [completed, not_planned, duplicate, reopened], description: Why the state changes.}
  assignees: {type: array, items: {type: string}, description: The logins that replace all of its assignees.}
  labels:
    type: array
    items: {type: string}
    description: The names that replace all of its labels. To keep those, use github-add-labels.
  milestone:
    type: number
    format: integer
    min: 1
    nullable: true
    description: The number of its new milestone, or null for none.
execution:
  type: http
  method: PATCH
  url: https://api.github.com/repos/{owner}/{repo}/issues/{issue_number}
  body:
    title: '{title}'
    body: '{body}'
    state: '{state}'
    state_reason: '{state_reason}'
    assignees: '{assignees}'
    labels: '{labels}'
    milestone: '{milestone}'
output_schema: {$ref: '../types.yaml#/$defs/Issue'}
examples:
  - name: Close as done
    params: {owner: acme, repo: widgets, issue_number: 42, state: closed, state_reason: completed}
