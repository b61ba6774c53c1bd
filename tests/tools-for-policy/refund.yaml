name: refund
description: Refund an order.
tags: [billing]
parameters:
  amount: {type: integer, required: true}
  fee: {type: number}
  reason: {type: string, enum: [damaged, late], default: late}
  customer: {type: object, properties: {tier: {type: string}, tags: {type: array, items: {type: string}}}}
  extra: {type: object}
execution:
  type: http
  method: POST
  url: https://api.example/refunds
  body: {amount: '{amount}', fee: '{fee}', reason: '{reason}', customer: '{customer}', extra: '{extra}'}
