# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: exchange-delivered-order-items
version: 1.0.0
description: Exchange items of a delivered order for other variants, once.

input:
  order_id: &id { type: string, minLength: 1, maxLength: 64 }
  item_ids: &ids { type: array, minItems: 1, maxItems: 50, items: *id }
  new_item_ids: *ids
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
    refusal: Only a delivered order can be exchanged. This one's status is "${{ steps.order.status }}".

  # An item named twice must have been bought twice.
  - id: bought
    gate: input.item_ids.all(id, input.item_ids.count(id) <= steps.order.items.map(line, line.item_id).count(id))
    refusal: Not all of those items are in this order.

  - id: paired
    gate: size(input.new_item_ids) == size(input.item_ids)
    refusal: Name one new item for each old one.

  - id: changed
    gate: range(size(input.item_ids)).all(i, input.new_item_ids[i] != input.item_ids[i])
    refusal: Each new item must differ from the one it replaces.

  - id: old
    let: input.item_ids.map(id, steps.order.items.filter(line, line.item_id == id)[0])

  - id: products
    for_each: steps.old
    max: 50
    call: get_product_details
    with:
      product_id: ${{ item.product_id }}
    refusal: One of those products is no longer sold.

  - id: available
    gate: >-
      range(size(steps.old)).all(i,
        input.new_item_ids[i] in steps.products[i].variants
        && steps.products[i].variants[input.new_item_ids[i]].available)
    refusal: Each new item must be an available variant of the same product.

  - id: extra
    let: >-
      sum(range(size(steps.old)).map(i,
        steps.products[i].variants[input.new_item_ids[i]].price - steps.old[i].price))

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
    gate: steps.method.source != 'gift_card' || steps.method.balance >= steps.extra
    refusal: That gift card does not cover the difference of ${{ steps.extra }}.

  - id: exchange
    call: exchange_delivered_order_items
    with: ${{ input }}

output:
  price_difference: ${{ steps.extra }}
