name: github-list-workflow-runs
description: >-
  List a repository's GitHub Actions runs, to see whether a branch or commit passed. With a filter, at most 1,000 are
  listed.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The user or organization that owns the repository.}
  repo: {type: string, required: true, description: "The repository's name, without its owner."}
  branch: {type: string, description: Only runs for this branch.}
  head_sha: {type: string, description: Only runs for the commit with this full SHA.}
  event: {type: string, description: 'Only runs started by this event, such as push.'}
  status:
    type: string
    enum: [queued, in_progress, waiting, completed, success, failure, cancelled, timed_out, action_required]
    description: Only runs with this status or conclusion.
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/repos/{owner}/{repo}/actions/runs
  query_params:
    branch: '{branch}'
    head_sha: '{head_sha}'
    event: '{event}'
    status: '{status}'
    per_page: '{per_page}'
    page: '{page}'
  pagination: {type: link, items: /workflow_runs, total: /total_count}
output_schema:
  type: object
  required: [total_count, workflow_runs]
  properties:
    total_count: {type: integer}
    workflow_runs: {type: array, items: {$ref: '../types.yaml#/$defs/WorkflowRun'}}
examples:
  - name: Failures on main
    params: {owner: acme, repo: widgets, branch: main, status: failure}
