name: github-merge-pull-request
description: Merge a GitHub pull request. Give sha to be sure that nothing was pushed since you looked.
version: '1.0.0'
requires_approval: true
idempotent: false
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  pull_number: {type: number, format: integer, required: true, min: 1, description: The pull request's number.}
  commit_title: {type: string, description: The first line of the commit's message.}
  commit_message: {type: string, description: The rest of the message.}
  merge_method: {type: string, enum: [merge, squash, rebase], default: merge, description: How to merge.}
  sha: {type: string, description: The SHA that its head must still have.}
execution:
  type: http
  method: PUT
  url: https://api.github.com/repos/{owner}/{repo}/pulls/{pull_number}/merge
  body:
    commit_title: '{commit_title}'
    commit_message: '{commit_message}'
    merge_method: '{merge_method}'
    sha: '{sha}'
output_schema:
  type: object
  required: [sha, merged, message]
  properties:
    sha: {type: string}
    merged: {type: boolean}
    message: {type: string}
examples:
  - name: Squash
    params: {owner: acme, repo: widgets, pull_number: 7, merge_method: squash}
