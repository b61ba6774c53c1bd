name: github-add-collaborator
description: >-
  Give someone access to a GitHub repository, or change their role. Returns the invitation, or nothing if they needed
  none.
version: '1.0.0'
requires_approval: true
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  username: {type: string, required: true, description: Their GitHub login.}
  permission:
    type: string
    default: push
    description: >-
      pull, triage, push, maintain, admin, or the name of one of the organization's own roles. Only an organization's
      repositories have roles.
execution:
  type: http
  method: PUT
  url: https://api.github.com/repos/{owner}/{repo}/collaborators/{username}
  body: {permission: '{permission}'}
error_handling: {retry: 2, retry_on_status: [429]}
output_schema:
  type: object
  properties:
    id: {type: integer}
    permissions: {type: string}
    html_url: {type: string}
examples:
  - name: Let someone read
    params: {owner: acme, repo: widgets, username: octocat, permission: pull}
