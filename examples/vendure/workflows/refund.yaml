# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: refund
version: 1.0.0
description: Pay back part of an order. Finance must approve once its refunds come to more than 100.

input:
  order_id: { type: string, minLength: 1, maxLength: 64, keep: true }
  amount: { type: number, exclusiveMinimum: 0, multipleOf: 0.01, keep: true }

steps:
  - id: order
    call: order.get
    with:
      order_id: ${{ input.order_id }}
    refusal: We could not find that order.

  - id: owner
    gate: steps.order.customer_id == caller.subject
    refuse_as: order

  - id: payments
    let: steps.order.payments.filter(p, input.amount <= p.left)

  - id: covered
    gate: size(steps.payments) > 0
    refusal: That is more than is left of any payment for this order.

  - id: refunded
    let: sum(steps.order.refunds.map(r, r.amount))

  - id: review
    if: steps.refunded + input.amount > 100
    approval:
      role: finance
      show:
        currency: ${{ steps.order.currency }}
        already_refunded: ${{ steps.refunded }}

  - id: pay
    call: payment.refund
    with:
      order_id: ${{ input.order_id }}
      payment_id: ${{ steps.payments[0].id }}
      amount: ${{ input.amount }}
    refusal: We could not make this refund.

output:
  refund_id: ${{ steps.pay.refund_id }}
  state: ${{ steps.pay.state }}
