name: repos_list
description: One of two tools with no parameters.
execution: {type: http, method: GET, url: 'https://api.example/list'}
