# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: modify-pending-order-payment
subject: u-1
input: &input
  order_id: w-1
  payment_method_id: gift-1
replies:
  get_order_details:
    result:
      user_id: u-1
      status: pending
      address: { address1: 1 Old Road, address2: "", city: Salem, state: OR, country: USA, zip: "97301" }
      items: []
      payment_history: [{ payment_method_id: card-1, amount: 75.50 }]
  get_user_details:
    result:
      user_id: u-1
      address: {}
      payment_methods:
        card-1: { source: credit_card }
        card-2: { source: credit_card }
        gift-1: { source: gift_card, balance: 75.50 }
  modify_pending_order_payment: {}

cases:
  - name: A gift card that just covers the order takes it over
    expect: &done
      status: completed
      writes:
        - modify_pending_order_payment: *input

  - name: A missing order is not found
    replies:
      get_order_details: { status: 404 }
    expect: &not-found
      status: refused
      reason: { kind: tool, step: order, message: We could not find that order. }

  - name: Another customer's order is refused in the same words
    subject: u-2
    expect: *not-found

  - name: A delivered order keeps its payment
    replies:
      get_order_details: { change: { status: delivered } }
    expect: { status: refused, reason: { step: pending } }

  - name: The payment is changed only once
    replies:
      get_order_details:
        change:
          payment_history:
            - { payment_method_id: card-1, amount: 75.50 }
            - { payment_method_id: card-2, amount: 75.50 }
            - { payment_method_id: card-1, amount: 75.50 }
    expect: { status: refused, reason: { step: paid_once } }

  - name: The method must be another
    input: { payment_method_id: card-1 }
    expect: { status: refused, reason: { step: changed } }

  - name: The method must be the customer's own
    input: { payment_method_id: card-9 }
    expect: { status: refused, reason: { step: own_method } }

  - name: A gift card that is a cent short is refused
    replies:
      get_user_details: { change: { payment_methods: { gift-1: { balance: 75.49 } } } }
    expect: { status: refused, reason: { step: covered } }

  - name: After a lost reply, the probe finds the write
    replies:
      modify_pending_order_payment: { error: lost }
      get_order_details:
        after: modify
        change: { payment_history: [{ payment_method_id: gift-1, amount: 75.50 }] }
    expect: *done
