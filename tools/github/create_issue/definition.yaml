name: github-create-issue
description: Open a GitHub issue. Without push access, GitHub silently ignores assignees, labels and milestone.
version: '1.0.0'
requires_approval: true
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  title: {type: string, required: true, minLength: 1, description: The issue's title.}
  body: {type: string, description: 'Its text, in Markdown.'}
  assignees: {type: array, items: {type: string}, description: The logins to assign it to.}
  labels: {type: array, items: {type: string}, description: The names of its labels.}
  milestone: {type: number, format: integer, min: 1, description: The number of its milestone.}
execution:
  type: http
  method: POST
  url: https://api.github.com/repos/{owner}/{repo}/issues
  body: {title: '{title}', body: '{body}', assignees: '{assignees}', labels: '{labels}', milestone: '{milestone}'}
output_schema: {$ref: '../types.yaml#/$defs/Issue'}
examples:
  - name: Report a bug
    params: {owner: acme, repo: widgets, title: Export drops the last row, labels: [bug]}
