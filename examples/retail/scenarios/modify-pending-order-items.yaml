# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: modify-pending-order-items
subject: u-1
input: &input
  order_id: w-1
  item_ids: [mug-red, lamp-small]
  new_item_ids: [mug-blue, lamp-large]
  payment_method_id: gift-1
replies:
  get_order_details:
    result:
      user_id: u-1
      status: pending
      address: { address1: 1 Old Road, address2: "", city: Salem, state: OR, country: USA, zip: "97301" }
      items:
        - { item_id: mug-red, product_id: mug, price: 15.50 }
        - { item_id: lamp-small, product_id: lamp, price: 60.00 }
      payment_history: [{ payment_method_id: card-1, amount: 75.50 }]
  get_product_details:
    - when: { product_id: mug }
      result:
        variants:
          mug-blue: { available: true, price: 14.40 }
          mug-gold: { available: false, price: 30 }
    - when: { product_id: lamp }
      result:
        variants:
          lamp-large: { available: true, price: 71.20 }
  get_user_details:
    result:
      user_id: u-1
      address: {}
      payment_methods:
        card-1: { source: credit_card }
        card-2: { source: credit_card }
        gift-1: { source: gift_card, balance: 10.10 }
  modify_pending_order_items: {}

cases:
  - name: Two items are swapped, and a gift card just covers the difference
    expect: &done
      status: completed
      output: { price_difference: 10.10 }
      writes:
        - modify_pending_order_items: *input

  - name: A missing order is not found
    replies:
      get_order_details: { status: 404 }
    expect: &not-found
      status: refused
      reason: { kind: tool, step: order, message: We could not find that order. }

  - name: Another customer's order is refused in the same words
    subject: u-2
    expect: *not-found

  - name: Items are changed only once
    replies:
      get_order_details: { change: { status: pending (item modified) } }
    expect: { status: refused, reason: { step: pending } }

  - name: An item that was bought once is not swapped twice
    input: { item_ids: [mug-red, mug-red] }
    expect: { status: refused, reason: { step: bought } }

  - name: Each item needs a new one
    input: { new_item_ids: [mug-blue] }
    expect: { status: refused, reason: { step: paired } }

  - name: An item is not swapped for itself
    input: { new_item_ids: [mug-blue, lamp-small] }
    expect: { status: refused, reason: { step: changed } }

  - name: A variant that is sold out is refused
    input: { new_item_ids: [mug-gold, lamp-large] }
    expect: { status: refused, reason: { step: available } }

  - name: So is another product's variant
    input: { new_item_ids: [lamp-large, mug-blue] }
    expect: { status: refused, reason: { step: available } }

  - name: A product that is no longer sold is refused
    replies:
      get_product_details: { when: { product_id: lamp }, status: 404 }
    expect: { status: refused, reason: { step: products } }

  - name: The method must be the customer's own
    input: { payment_method_id: card-9 }
    expect: { status: refused, reason: { step: own_method } }

  - name: A gift card that is a cent short is refused
    replies:
      get_user_details: { change: { payment_methods: { gift-1: { balance: 10.09 } } } }
    expect: { status: refused, reason: { step: covered } }

  - name: After a lost reply, the probe finds the write
    replies:
      modify_pending_order_items: { error: lost }
      get_order_details:
        after: modify
        change: { status: pending (item modified) }
    expect: *done
