name: repos_star
description: One of two tools with the same parameters.
parameters:
  owner: {type: string, required: true}
  repo: {type: string, required: true}
  page: {type: integer}
execution: {type: http, method: PUT, url: 'https://api.example/{owner}/{repo}', query_params: {page: '{page}'}}
