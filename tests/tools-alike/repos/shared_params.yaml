name: repos_shared_params
description: One of two tools with no parameters.
execution: {type: http, method: GET, url: 'https://api.example/shared_params'}
