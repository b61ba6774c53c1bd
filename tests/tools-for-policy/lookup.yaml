name: lookup
description: Look up an order.
execution: {type: http, method: GET, url: 'https://api.example/orders'}
