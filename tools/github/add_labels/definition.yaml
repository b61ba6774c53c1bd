name: github-add-labels
description: Add labels to a GitHub issue or pull request, keeping those that it has. Returns all of its labels.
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
  labels: {type: array, required: true, items: {type: string}, minItems: 1, description: The names to add.}
execution:
  type: http
  method: POST
  url: https://api.github.com/repos/{owner}/{repo}/issues/{issue_number}/labels
  body: {labels: '{labels}'}
output_schema: {type: array, items: {$ref: '../types.yaml#/$defs/Label'}}
examples:
  - name: Triage
    params: {owner: acme, repo: widgets, issue_number: 42, labels: [bug]}
