# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: cancel-order
version: 1.0.0
description: Stop the warehouse, refund the order, restock each line, and give credit as an apology.

input:
  order_id: { type: string, pattern: "^[A-Za-z0-9-]{1,40}$", keep: true }
  credit: { description: Store credit on top of the refund., type: number, minimum: 0, maximum: 20, multipleOf: 0.01, default: 0 }

steps:
  # The children's writes require these two reads.
  - id: order
    call: order.get
    with:
      order_id: ${{ input.order_id }}
    refusal: We could not find that order.

  - id: owner
    gate: steps.order.customer_id == caller.subject
    refuse_as: order

  - id: payment
    call: payment.get
    with:
      order_id: ${{ input.order_id }}

  - id: owed
    let: steps.payment.paid - steps.payment.refunded

  - id: unrefunded
    gate: steps.owed > 0
    refusal: This order has already been refunded.

  # A longer list would fail `restock`, after the money has gone.
  - id: short
    gate: size(steps.order.lines) <= 50
    refusal: This order is too large to cancel here. Please contact support.

  # One card, with the writes of all four children on it.
  - id: review
    if: steps.owed > 200
    approval:
      role: finance
      show:
        paid: ${{ steps.payment.paid }}
    refusal: We could not approve this cancellation.

  - id: stop
    workflow: stop-warehouse
    with:
      order_id: ${{ input.order_id }}

  # Up to here, a stop releases the hold. From here on nothing does: a refunded order must not ship.
  - id: refund
    workflow: refund-order
    with:
      order_id: ${{ input.order_id }}
      amount: ${{ steps.owed }}
    commit: true
    refusal: We could not refund this order, so it has not been cancelled.

  - id: restock
    for_each: steps.order.lines
    max: 50
    workflow: restock-line
    with:
      order_id: ${{ input.order_id }}
      sku: ${{ item.sku }}
      quantity: ${{ item.quantity }}

  - id: credit
    if: input.credit > 0
    workflow: issue-credit
    with:
      amount: ${{ input.credit }}
    refusal: Your order is cancelled and refunded, but we could not add the credit.

output:
  refund_id: ${{ steps.refund.refund_id }}
  refunded: ${{ steps.owed }}
  restocked: ${{ sum(steps.restock.map(line, line.units)) }}
  credit_id: "${{ has(steps.credit) ? steps.credit.credit_id : null }}"
