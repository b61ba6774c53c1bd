name: github-create-release
description: Create a GitHub release, and its tag if that is new. Unless it is a draft, watchers are notified.
version: '1.0.0'
requires_approval: true
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  tag_name: {type: string, required: true, minLength: 1, description: 'The tag, such as v1.4.0.'}
  name: {type: string, description: The release's title.}
  body: {type: string, description: 'Its notes, in Markdown.'}
  draft: {type: boolean, description: Whether to leave it unpublished.}
  prerelease: {type: boolean, description: Whether to mark it as not ready for production.}
  target_commitish:
    type: string
    description: The branch or SHA that a new tag points to. The default branch if left out.
  generate_release_notes: {type: boolean, description: Whether GitHub adds notes made from the merged pull requests.}
execution:
  type: http
  method: POST
  url: https://api.github.com/repos/{owner}/{repo}/releases
  body:
    tag_name: '{tag_name}'
    name: '{name}'
    body: '{body}'
    draft: '{draft}'
    prerelease: '{prerelease}'
    target_commitish: '{target_commitish}'
    generate_release_notes: '{generate_release_notes}'
output_schema: {$ref: '../types.yaml#/$defs/Release'}
examples:
  - name: Draft a release
    params: {owner: acme, repo: widgets, tag_name: v1.4.0, draft: true, generate_release_notes: true}
