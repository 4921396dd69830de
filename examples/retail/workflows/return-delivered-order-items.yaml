# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: return-delivered-order-items
version: 1.0.0
description: Return items of a delivered order, once.

input:
  order_id: &id { type: string, minLength: 1, maxLength: 64 }
  item_ids: { type: array, minItems: 1, maxItems: 50, items: *id }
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

  - id: delivered
    gate: steps.order.status == 'delivered'
    refusal: Only a delivered order can be returned. This one's status is "${{ steps.order.status }}".

  # An item named twice must have been bought twice.
  - id: bought
    gate: input.item_ids.all(id, input.item_ids.count(id) <= steps.order.items.map(line, line.item_id).count(id))
    refusal: Not all of those items are in this order.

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

  - id: refund_method
    gate: >-
      input.payment_method_id == steps.order.payment_history[0].payment_method_id
      || steps.method.source == 'gift_card'
    refusal: A refund goes to the original payment method or to a gift card.

  - id: request
    call: return_delivered_order_items
    with: ${{ input }}
