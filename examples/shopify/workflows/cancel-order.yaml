# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: cancel-order
version: 1.0.0
description: Cancel an order that is not yet fulfilled, and have Shopify pay it back.

input:
  order_id:
    description: An order's id, such as gid://shopify/Order/5001.
    type: string
    pattern: "^gid://shopify/Order/[1-9][0-9]{0,19}$"
    keep: true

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

  - id: unsent
    gate: steps.order.unsent && !steps.order.cancelled
    refusal: Only an order that is waiting to be sent can be cancelled.

  - id: cancel
    call: order.cancel
    with: *order
    refusal: We could not cancel this order.

  # The reply says only that Shopify has queued the work.
  - id: cancelled
    call: order.get
    with: *order
    until: result.cancelled
    every: 10s
    expires: 1h
    refusal: The cancellation is taking longer than it should. We are looking into it.

output:
  cancelled: ${{ steps.cancelled.cancelled }}
