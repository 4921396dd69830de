# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: refund-order
version: 1.0.0
description: Pay back a held order. The reads, and the approval of a large amount, are the parent's.
child_only: true

input:
  order_id: { type: string }
  amount: { type: number, exclusiveMinimum: 0 }

steps:
  - id: pay
    call: payment.refund
    with: ${{ input }}
    refusal: The bank would not take this refund.

output:
  refund_id: ${{ steps.pay.id }}
