# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: modify-pending-order-payment
version: 1.0.0
description: Pay for a pending order with another payment method.

input:
  order_id: &id { type: string, minLength: 1, maxLength: 64 }
  payment_method_id: *id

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

  - id: paid_once
    gate: size(steps.order.payment_history) == 1
    refusal: The payment for an order can be changed only once.

  - id: changed
    gate: input.payment_method_id != steps.order.payment_history[0].payment_method_id
    refusal: This order is already paid with that method.

  - id: user
    call: get_user_details
    with:
      user_id: ${{ caller.subject }}
    refusal: We could not find your account.

  - id: own_method
    gate: input.payment_method_id in steps.user.payment_methods
    refusal: That payment method is not on your account.

  - id: method
    let: steps.user.payment_methods[input.payment_method_id]

  - id: covered
    gate: >-
      steps.method.source != 'gift_card'
      || steps.method.balance >= steps.order.payment_history[0].amount
    refusal: That gift card does not cover this order.

  - id: modify
    call: modify_pending_order_payment
    with: ${{ input }}
