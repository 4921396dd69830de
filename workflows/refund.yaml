# yaml-language-server: $schema=../schemas/workflow.schema.json
name: refund
version: 1.0.0
description: Pay back part or all of an order completed in the last 30 days.

input:
  order_id: { description: The order's number., type: string, pattern: "^[A-Za-z0-9-]{1,40}$", keep: true }
  amount:
    description: How much to pay back. Leave it out to refund all that is left.
    type: number
    exclusiveMinimum: 0
    optional: true
    keep: true

steps:
  - id: order
    call: order.query
    with:
      order_id: ${{ input.order_id }}
    refusal: We could not find that order.

  # Refused just as a missing order is, so that a stranger cannot tell which orders exist.
  - id: owner
    gate: steps.order.customer_id == caller.subject
    refuse_as: order

  - id: refundable
    let: steps.order.paid - steps.order.refunded

  - id: not_refunded
    gate: steps.refundable > 0
    refusal: This order has already been refunded.

  - id: completed
    gate: steps.order.status == 'completed'
    refusal: Only a completed order can be refunded, and this one is ${{ steps.order.status }}.

  - id: recent
    gate: >-
      has(steps.order.completed_at)
      && now - timestamp(steps.order.completed_at) <= duration('30d')
    refusal: An order can be refunded for 30 days after it is completed.

  - id: amount
    let: "has(input.amount) ? input.amount : steps.refundable"

  - id: covered
    gate: steps.amount <= steps.refundable
    refusal: At most ${{ steps.refundable }} can still be refunded.

  - id: whole_cents
    gate: steps.amount == round(steps.amount, 2)
    refusal: A refund must be a whole number of cents.

  - id: daily
    limit:
      per: ${{ caller.subject }}
      sum: ${{ steps.amount }}
      max: 1000
      window: 24h
    refusal: This is more than we can refund to you in one day. Please contact after-sales support.

  # A job asks nobody. What a model proposed goes on only once the customer has seen it.
  - id: agreed
    if: caller.proposed
    confirm:
      show:
        paid: ${{ steps.order.paid }}
        already_refunded: ${{ steps.order.refunded }}

  - id: risk
    call: risk.order
    with:
      order_id: ${{ input.order_id }}

  # Earlier refunds count, so several small ones cannot slip under the threshold.
  - id: review
    if: steps.risk.level != 'low' || steps.order.refunded + steps.amount > 200
    approval:
      role: finance
      expires: 72h
      show:
        paid: ${{ steps.order.paid }}
        already_refunded: ${{ steps.order.refunded }}
        risk: ${{ steps.risk.level }}
    refusal: We could not approve this refund.

  - id: pay
    call: payment.refund
    with:
      order_id: ${{ input.order_id }}
      amount: ${{ steps.amount }}

output:
  refund_id: ${{ steps.pay.refund_id }}
  amount: ${{ steps.amount }}
