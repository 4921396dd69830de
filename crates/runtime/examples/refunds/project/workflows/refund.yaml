name: refund
version: 1.0.0
input:
  order_id: { type: string }
  amount: { type: number, exclusiveMinimum: 0 }
steps:
  - id: order
    call: order.query
    with:
      order_id: ${{ input.order_id }}
    refusal: We could not find that order.
  - id: owner
    gate: steps.order.customer_id == caller.subject
    refuse_as: order
  - id: covered
    gate: input.amount <= steps.order.refundable
    refusal: At most ${{ steps.order.refundable }} can still be refunded.
  - id: review
    if: input.amount > 100
    approval: { role: finance }
  - id: pay
    call: payment.refund
    with: ${{ input }}
