# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: cancel-pending-order
version: 1.0.0
description: Cancel a pending order and refund it.

input:
  order_id: { type: string, minLength: 1, maxLength: 64, keep: true }
  reason: { enum: [no longer needed, ordered by mistake] }

steps:
  - id: order
    call: get_order_details
    with:
      order_id: ${{ input.order_id }}
    refusal: We could not find that order.

  - id: owner
    gate: steps.order.user_id == caller.subject
    refuse_as: order

  - id: pending
    gate: steps.order.status == 'pending'
    refusal: Only a pending order can be cancelled. This one's status is "${{ steps.order.status }}".

  # The backend refunds every entry of the history. A change of payment leaves three.
  - id: paid_once
    gate: size(steps.order.payment_history) == 1
    refusal: The payment for this order was changed, so a member of staff has to cancel it.

  - id: cancel
    call: cancel_pending_order
    with: ${{ input }}
