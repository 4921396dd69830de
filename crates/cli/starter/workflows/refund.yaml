# yaml-language-server: $schema=../schemas/workflow.schema.json
name: refund
version: 1.0.0
description: Pay back part or all of a completed order.

input:
  order_id: { type: string, minLength: 1, maxLength: 40, keep: true }
  amount: { type: number, exclusiveMinimum: 0, keep: true }

# Each step follows the one above it. To see the checker at work, give `pay` the line `needs: []`.
steps:
  - id: order
    call: order.query
    with:
      order_id: ${{ input.order_id }}
    refusal: We could not find that order.

  # `caller.subject` is the customer that --subject names.
  - id: owner
    gate: steps.order.customer_id == caller.subject
    refuse_as: order

  - id: completed
    gate: steps.order.status == 'completed'
    refusal: Only a completed order can be refunded.

  - id: covered
    gate: steps.order.refunded + input.amount <= steps.order.paid
    refusal: At most ${{ steps.order.paid - steps.order.refunded }} can still be refunded.

  - id: review
    if: steps.order.refunded + input.amount > 200
    approval:
      role: finance
      show:
        paid: ${{ steps.order.paid }}
        already_refunded: ${{ steps.order.refunded }}

  - id: pay
    call: payment.refund
    with:
      order_id: ${{ input.order_id }}
      amount: ${{ input.amount }}

output:
  refund_id: ${{ steps.pay.refund_id }}
