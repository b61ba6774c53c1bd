name: refund
description: Pay money back for an order.
parameters:
  order: {type: string, required: true, description: The order's number.}
  amount: {type: integer, required: true, min: 1, description: How many euros.}
execution:
  type: http
  method: POST
  url: https://shop.example/refunds
  headers: {Authorization: 'Bearer {SHOP_TOKEN}'}
  body: {order: '{order}', amount: '{amount}'}
