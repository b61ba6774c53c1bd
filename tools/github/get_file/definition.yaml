name: github-get-file
description: >-
  Read a file in a GitHub repository. Returns its content as it is, or for a folder, a list of at most 1,000 of its
  entries.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  path:
    type: string
    required: true
    path_segments: true
    description: The path from the root, with no leading slash.
  ref: {type: string, description: 'The branch, tag or SHA. The default branch if left out.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}/contents/{path}
  headers: {Accept: application/vnd.github.raw}
  query_params: {ref: '{ref}'}
examples:
  - name: Read a source file
    params: {owner: acme, repo: widgets, path: src/export.rs, ref: main}
