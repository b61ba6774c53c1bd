name: github-get-pull-request
description: Get one GitHub pull request, with its size and whether it can be merged.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  pull_number: {type: number, format: integer, required: true, min: 1, description: The pull request's number.}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}/pulls/{pull_number}
output_schema:
  type: object
  properties:
    number: {type: integer}
    title: {type: string}
    body: {type: string}
    state: {type: string}
    draft: {type: boolean}
    html_url: {type: string}
    user:
      type: object
      properties:
        login: {type: string}
    head:
      type: object
      properties:
        ref: {type: string}
        sha: {type: string}
    base:
      type: object
      properties:
        ref: {type: string}
    created_at: {type: string}
    updated_at: {type: string}
    merged_at: {type: string}
    merged: {type: boolean}
    mergeable: {type: boolean, description: Absent while GitHub is still working it out.}
    additions: {type: integer}
    deletions: {type: integer}
    changed_files: {type: integer}
examples:
  - name: Check before merging
    params: {owner: acme, repo: widgets, pull_number: 7}
