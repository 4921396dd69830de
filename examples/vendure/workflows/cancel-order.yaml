# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: cancel-order
version: 1.0.0
description: Cancel a paid order that is not yet packed, and pay back what is left of each payment.

input:
  order_id: { type: string, minLength: 1, maxLength: 64, keep: true }
  reason: { type: string, maxLength: 200, optional: true }

steps:
  - id: order
    call: order.get
    with:
      order_id: ${{ input.order_id }}
    refusal: We could not find that order.

  - id: owner
    gate: steps.order.customer_id == caller.subject
    refuse_as: order

  - id: unsent
    gate: steps.order.state == 'PaymentSettled' && !steps.order.packed
    refusal: Only a paid order that has not been packed can be cancelled.

  - id: cancel
    call: order.cancel
    with: ${{ input }}
    refusal: This order can no longer be cancelled.
    commit: true

  # With no refusal: the order is gone, so a refund that fails is for an operator to finish.
  - id: pay
    for_each: steps.order.payments.filter(p, p.left > 0)
    max: 10
    call: payment.refund
    with:
      order_id: ${{ input.order_id }}
      payment_id: ${{ item.id }}
      amount: ${{ item.left }}

output:
  state: ${{ steps.cancel.state }}
  refunded: ${{ sum(steps.order.payments.map(p, p.left)) }}
