# yaml-language-server: $schema=../../schemas/tools.schema.json
#
# This backend checks nothing and has no idempotency keys. So each write says what must hold
# before it, and has a probe that tells, after a lost reply, whether it landed.

get_order_details:
  description: Read one order.
  effect: read
  http: { backend: retail, method: POST, path: /tools/get_order_details }
  input:
    order_id: { type: string }
  output:
    user_id: { type: string }
    status: { type: string }
    address: { type: object, sensitive: true }
    items:
      type: array
      items:
        type: object
        required: [item_id, product_id, price]
        properties:
          item_id: { type: string }
          product_id: { type: string }
          price: { type: number }
    payment_history:
      type: array
      minItems: 1
      items:
        type: object
        required: [payment_method_id, amount]
        properties:
          payment_method_id: { type: string }
          amount: { type: number }

get_user_details:
  description: Read one customer, with their payment methods by id.
  effect: read
  http: { backend: retail, method: POST, path: /tools/get_user_details }
  input:
    user_id: { type: string }
  output:
    user_id: { type: string }
    address: { type: object, sensitive: true }
    payment_methods:
      type: object
      additionalProperties:
        type: object
        required: [source]
        properties:
          source: { type: string }
          balance: { type: number, description: Gift cards only. }

get_product_details:
  description: Read one product, with its variants by item id.
  effect: read
  http: { backend: retail, method: POST, path: /tools/get_product_details }
  input:
    product_id: { type: string }
  output:
    variants:
      type: object
      additionalProperties:
        type: object
        required: [available, price]
        properties:
          available: { type: boolean }
          price: { type: number }

cancel_pending_order:
  description: Cancel an order, and refund every entry of its payment history.
  effect: write
  http: { backend: retail, method: POST, path: /tools/cancel_pending_order }
  input:
    order_id: { type: string, keep: true }
    reason: { enum: [no longer needed, ordered by mistake] }
  # A gift card's balance is shared by all of a customer's orders.
  lock: &order-and-customer ["order:${{ args.order_id }}", "customer:${{ caller.subject }}"]
  requires:
    - &own-pending-order
      call: get_order_details
      same: [order_id]
      as: order
      holds: result.user_id == caller.subject && result.status == 'pending'
    # After a change of payment the history has three entries, and all three would be paid out.
    - holds: size(order.payment_history) == 1
  probe:
    call: get_order_details
    with: &this-order
      order_id: ${{ args.order_id }}
    applied: result.status == 'cancelled'
    settle: 5s

modify_pending_order_address:
  description: Replace an order's delivery address.
  effect: write
  http: { backend: retail, method: POST, path: /tools/modify_pending_order_address }
  input:
    order_id: { type: string, keep: true }
    address1: &not-blank { type: string, pattern: '[\p{L}\p{N}]', sensitive: true }
    address2: { type: string, sensitive: true }
    city: *not-blank
    state: *not-blank
    country: *not-blank
    zip: *not-blank
  lock: order:${{ args.order_id }}
  requires:
    - *own-pending-order
  probe:
    call: get_order_details
    with: *this-order
    applied: &address-is-the-new-one >-
      result.address.address1 == args.address1 && result.address.address2 == args.address2
      && result.address.city == args.city && result.address.state == args.state
      && result.address.country == args.country && result.address.zip == args.zip
    settle: 5s

modify_pending_order_payment:
  description: Charge an order to another payment method, and refund the first.
  effect: write
  http: { backend: retail, method: POST, path: /tools/modify_pending_order_payment }
  input:
    order_id: { type: string, keep: true }
    payment_method_id: { type: string }
  lock: *order-and-customer
  requires:
    - *own-pending-order
    - &own-payment-method
      call: get_user_details
      same: []
      as: user
      holds: result.user_id == caller.subject && args.payment_method_id in result.payment_methods
    - holds: >-
        size(order.payment_history) == 1
        && args.payment_method_id != order.payment_history[0].payment_method_id
    - holds: >-
        user.payment_methods[args.payment_method_id].source != 'gift_card'
        || user.payment_methods[args.payment_method_id].balance >= order.payment_history[0].amount
  probe:
    call: get_order_details
    with: *this-order
    applied: result.payment_history.exists(entry, entry.payment_method_id == args.payment_method_id)
    settle: 5s

return_delivered_order_items:
  description: Ask to return some of an order's items.
  effect: write
  http: { backend: retail, method: POST, path: /tools/return_delivered_order_items }
  input:
    order_id: { type: string, keep: true }
    item_ids: &item-ids { type: array, minItems: 1, items: { type: string } }
    payment_method_id: { type: string }
  lock: order:${{ args.order_id }}
  requires:
    - &own-delivered-order
      call: get_order_details
      same: [order_id]
      as: order
      holds: result.user_id == caller.subject && result.status == 'delivered'
    - *own-payment-method
    - &items-are-in-the-order
      holds: args.item_ids.all(id, args.item_ids.count(id) <= order.items.map(line, line.item_id).count(id))
    - holds: >-
        args.payment_method_id == order.payment_history[0].payment_method_id
        || user.payment_methods[args.payment_method_id].source == 'gift_card'
  probe:
    call: get_order_details
    with: *this-order
    applied: result.status == 'return requested'
    settle: 5s

# The last rules of the next two take one read for each item, which `requires` cannot ask for.
# Their workflows check that each new variant is available and that a gift card covers the cost.

modify_pending_order_items:
  description: Swap items for other variants before shipping, and settle the difference.
  effect: write
  http: { backend: retail, method: POST, path: /tools/modify_pending_order_items }
  input: &swap
    order_id: { type: string, keep: true }
    item_ids: *item-ids
    new_item_ids: *item-ids
    payment_method_id: { type: string }
  lock: *order-and-customer
  requires:
    - *own-pending-order
    - *own-payment-method
    - *items-are-in-the-order
    - &each-item-changes
      holds: >-
        size(args.new_item_ids) == size(args.item_ids)
        && range(size(args.item_ids)).all(i, args.new_item_ids[i] != args.item_ids[i])
  probe:
    call: get_order_details
    with: *this-order
    applied: result.status == 'pending (item modified)'
    settle: 5s

exchange_delivered_order_items:
  description: Ask to exchange delivered items for other variants.
  effect: write
  http: { backend: retail, method: POST, path: /tools/exchange_delivered_order_items }
  input: *swap
  lock: *order-and-customer
  requires:
    - *own-delivered-order
    - *own-payment-method
    - *items-are-in-the-order
    - *each-item-changes
  probe:
    call: get_order_details
    with: *this-order
    applied: result.status == 'exchange requested'
    settle: 5s

modify_user_address:
  description: Replace a customer's default address.
  effect: write
  http: { backend: retail, method: POST, path: /tools/modify_user_address }
  input:
    user_id: { type: string }
    address1: *not-blank
    address2: { type: string, sensitive: true }
    city: *not-blank
    state: *not-blank
    country: *not-blank
    zip: *not-blank
  lock: customer:${{ args.user_id }}
  requires:
    - call: get_user_details
      same: [user_id]
      holds: result.user_id == caller.subject
  probe:
    call: get_user_details
    with:
      user_id: ${{ args.user_id }}
    applied: *address-is-the-new-one
    settle: 5s
