name: github-delete-repository
description: Delete a GitHub repository with its code, issues and pull requests.
version: '1.0.0'
requires_approval: true
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
execution:
  type: http
  method: DELETE
  url: https://api.github.com/repos/{owner}/{repo}
error_handling: {retry: 2, retry_on_status: [429]}
examples:
  - name: Delete a repository
    params: {owner: acme, repo: widgets}
