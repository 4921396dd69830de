# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: cancel-pending-order
subject: u-1
input: &input
  order_id: w-1
  reason: ordered by mistake
replies:
  get_order_details:
    result:
      user_id: u-1
      status: pending
      address: { address1: 1 Old Road, address2: "", city: Salem, state: OR, country: USA, zip: "97301" }
      items: []
      payment_history: [{ payment_method_id: card-1, amount: 75.50 }]
  cancel_pending_order: {}

cases:
  - name: A pending order is cancelled
    expect: &done
      status: completed
      writes:
        - cancel_pending_order: *input

  - name: A missing order is not found
    replies:
      get_order_details: { status: 404 }
    expect: &not-found
      status: refused
      reason: { kind: tool, step: order, message: We could not find that order. }

  - name: Another customer's order is refused in the same words
    subject: u-2
    expect: *not-found

  - name: A delivered order is not cancelled
    replies:
      get_order_details: { change: { status: delivered } }
    expect: { status: refused, reason: { step: pending } }

  - name: After a change of payment, it would be paid back three times
    replies:
      get_order_details:
        change:
          payment_history:
            - { payment_method_id: card-1, amount: 75.50 }
            - { payment_method_id: card-2, amount: 75.50 }
            - { payment_method_id: card-1, amount: 75.50 }
    expect: { status: refused, reason: { step: paid_once } }

  - name: After a lost reply, the probe finds the write
    replies:
      cancel_pending_order: { error: lost }
      get_order_details:
        after: cancel
        change: { status: cancelled }
    expect: *done
