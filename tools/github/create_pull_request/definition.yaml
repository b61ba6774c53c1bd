name: github-create-pull-request
description: Open a GitHub pull request from a branch that has been pushed.
version: '1.0.0'
requires_approval: true
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  title: {type: string, required: true, minLength: 1, description: Its title.}
  body: {type: string, description: 'Its description, in Markdown.'}
  head: {type: string, required: true, description: 'The branch with the changes. For a fork, write owner:branch.'}
  base: {type: string, required: true, description: The branch to merge them into.}
  draft: {type: boolean, description: Whether to open it as a draft.}
  maintainer_can_modify: {type: boolean, description: Whether the repository's maintainers may push to a fork's branch.}
execution:
  type: http
  method: POST
  url: https://api.github.com/repos/{owner}/{repo}/pulls
  body:
    title: '{title}'
    body: '{body}'
    head: '{head}'
    base: '{base}'
    draft: '{draft}'
    maintainer_can_modify: '{maintainer_can_modify}'
output_schema: {$ref: '../types.yaml#/$defs/PullRequest'}
examples:
  - name: Propose a fix
    params: {owner: acme, repo: widgets, title: Keep the last row, head: fix-export, base: main}
