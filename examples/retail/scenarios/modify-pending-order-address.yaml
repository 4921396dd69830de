# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: modify-pending-order-address
subject: u-1
input: &input
  order_id: w-1
  address1: 2 New Road
  address2: Flat 3
  city: Bend
  state: OR
  country: USA
  zip: "97701"
replies:
  get_order_details:
    result:
      user_id: u-1
      status: pending
      address: { address1: 1 Old Road, address2: "", city: Salem, state: OR, country: USA, zip: "97301" }
      items: []
      payment_history: [{ payment_method_id: card-1, amount: 75.50 }]
  modify_pending_order_address: {}

cases:
  - name: A pending order gets its new address
    expect: &done
      status: completed
      writes:
        - modify_pending_order_address: *input

  - name: A missing order is not found
    replies:
      get_order_details: { status: 404 }
    expect: &not-found
      status: refused
      reason: { kind: tool, step: order, message: We could not find that order. }

  - name: Another customer's order is refused in the same words
    subject: u-2
    expect: *not-found

  - name: An order whose items were changed keeps its address
    replies:
      get_order_details: { change: { status: pending (item modified) } }
    expect: { status: refused, reason: { step: pending } }

  - name: After a lost reply, the probe finds the write
    replies:
      modify_pending_order_address: { error: lost }
      get_order_details:
        after: modify
        change: { address: { address1: 2 New Road, address2: Flat 3, city: Bend, state: OR, country: USA, zip: "97701" } }
    expect: *done
