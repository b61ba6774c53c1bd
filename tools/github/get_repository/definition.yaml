name: github-get-repository
description: Get a GitHub repository's description, default branch, visibility and counts.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}
output_schema:
  type: object
  properties:
    id: {type: integer}
    name: {type: string}
    full_name: {type: string}
    description: {type: string}
    html_url: {type: string}
    private: {type: boolean}
    fork: {type: boolean}
    archived: {type: boolean}
    default_branch: {type: string}
    language: {type: string}
    stargazers_count: {type: integer}
    open_issues_count: {type: integer}
    pushed_at: {type: string}
    forks_count: {type: integer}
    topics: {type: array, items: {type: string}}
    clone_url: {type: string}
examples:
  - name: Look at a repository
    params: {owner: acme, repo: widgets}
