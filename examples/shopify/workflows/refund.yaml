# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: refund
version: 1.0.0
description: Pay back part of an order, and wait until the money has moved.

input:
  order_id:
    description: An order's id, such as gid://shopify/Order/5001.
    type: string
    pattern: "^gid://shopify/Order/[1-9][0-9]{0,19}$"
    keep: true
  amount: { description: In the currency that the customer paid in., type: number, exclusiveMinimum: 0, multipleOf: 0.01, keep: true }

steps:
  - id: owner
    call: order.owner
    with: &order
      order_id: ${{ input.order_id }}

  - id: theirs
    gate: steps.owner.customer_id == caller.subject
    refusal: We could not find that order.

  - id: order
    call: order.get
    with: *order

  - id: payments
    let: steps.order.payments.filter(p, input.amount <= p.left)

  - id: covered
    gate: size(steps.payments) > 0
    refusal: That is more than is left of any payment for this order.

  # The threshold is $100. It means nothing in another currency, so there a person always decides.
  - id: review
    if: steps.order.currency != 'USD' || steps.order.refunded + input.amount > 100
    approval:
      role: finance
      show:
        already_refunded: ${{ steps.order.refunded }}

  - id: pay
    call: refund.create
    with:
      order_id: ${{ input.order_id }}
      payment_id: ${{ steps.payments[0].id }}
      gateway: ${{ steps.payments[0].gateway }}
      amount: ${{ input.amount }}
      currency: ${{ steps.order.currency }}
    refusal: We could not make this refund.

  - id: outcome
    call: refund.get
    with:
      refund_id: ${{ steps.pay.refund_id }}
    until: result.status in ['SUCCESS', 'FAILURE', 'ERROR']
    every: 15m
    expires: 14d
    refusal: Your refund is taking longer than it should. We are looking into it.

  - id: paid
    gate: steps.outcome.status == 'SUCCESS'
    refusal: The refund did not go through. We will be in touch.

output:
  refund_id: ${{ steps.pay.refund_id }}
