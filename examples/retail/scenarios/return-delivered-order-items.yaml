# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: return-delivered-order-items
subject: u-1
input: &input
  order_id: w-1
  item_ids: [mug-red]
  payment_method_id: card-1
replies:
  get_order_details:
    result:
      user_id: u-1
      status: delivered
      address: { address1: 1 Old Road, address2: "", city: Salem, state: OR, country: USA, zip: "97301" }
      items:
        - { item_id: mug-red, product_id: mug, price: 15.50 }
        - { item_id: lamp-small, product_id: lamp, price: 60.00 }
      payment_history: [{ payment_method_id: card-1, amount: 75.50 }]
  get_user_details:
    result:
      user_id: u-1
      address: {}
      payment_methods:
        card-1: { source: credit_card }
        card-2: { source: credit_card }
        gift-1: { source: gift_card, balance: 0 }
  return_delivered_order_items: {}

cases:
  - name: An item is returned to the method that paid for it
    expect: &done
      status: completed
      writes:
        - return_delivered_order_items: *input

  - name: Or to a gift card
    input: { payment_method_id: gift-1 }
    expect:
      status: completed
      writes:
        - return_delivered_order_items: { <<: *input, payment_method_id: gift-1 }

  - name: But not to another credit card
    input: { payment_method_id: card-2 }
    expect: { status: refused, reason: { step: refund_method } }

  - name: The method must be the customer's own
    input: { payment_method_id: gift-9 }
    expect: { status: refused, reason: { step: own_method } }

  - name: A missing order is not found
    replies:
      get_order_details: { status: 404 }
    expect: &not-found
      status: refused
      reason: { kind: tool, step: order, message: We could not find that order. }

  - name: Another customer's order is refused in the same words
    subject: u-2
    expect: *not-found

  - name: An order is returned only once
    replies:
      get_order_details: { change: { status: return requested } }
    expect: { status: refused, reason: { step: delivered } }

  - name: An item that was bought once is not returned twice
    input: { item_ids: [mug-red, mug-red] }
    expect: { status: refused, reason: { step: bought } }

  - name: After a lost reply, the probe finds the write
    replies:
      return_delivered_order_items: { error: lost }
      get_order_details:
        after: request
        change: { status: return requested }
    expect: *done
