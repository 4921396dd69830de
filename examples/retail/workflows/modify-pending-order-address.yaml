# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: modify-pending-order-address
version: 1.0.0
description: Change the delivery address of a pending order.

input:
  order_id: { type: string, minLength: 1, maxLength: 64, keep: true }
  address1: &not-blank
    description: Text with a letter or digit of any script, and no control characters.
    type: string
    maxLength: 200
    sensitive: true
    pattern: '^\P{C}*[\p{L}\p{N}]\P{C}*$'
  address2: { type: string, maxLength: 200, pattern: '^\P{C}*$', sensitive: true }
  city: *not-blank
  state: *not-blank
  country: *not-blank
  zip: *not-blank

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
    refusal: Only a pending order can be changed. This one's status is "${{ steps.order.status }}".

  - id: modify
    call: modify_pending_order_address
    with: ${{ input }}
