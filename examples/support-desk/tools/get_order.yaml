name: get_order
description: Look up an order.
parameters:
  order: {type: string, required: true, description: The order's number.}
execution:
  type: http
  method: GET
  url: https://shop.example/orders/{order}
  headers: {Authorization: 'Bearer {SHOP_TOKEN}'}
