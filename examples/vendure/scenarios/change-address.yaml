# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: change-address
subject: "1"
input: &input
  order_id: "5"
  address: { name: Sam Example, street: 9 New Street, city: Bend, postal_code: "97701", country: US }
replies:
  order.get:
    result:
      customer_id: "1"
      state: PaymentSettled
      currency: USD
      country: US
      items: 1
      packed: false
      changes: []
      payments: [{ id: "7", left: 150 }]
      refunds: []
  order.open: {}
  order.set_address: {}
  order.close: {}

cases:
  - name: The order is opened, changed and closed
    replies:
      order.get: &opened { after: open, change: { state: Modifying } }
    expect:
      status: completed
      writes: &all
        - order.open: { order_id: "5" }
        - order.set_address: *input
        - order.close: { order_id: "5" }

  - name: Another customer's order is not found
    subject: "2"
    expect: { status: refused, reason: { step: order, message: We could not find that order. } }

  - name: A packed order keeps its address
    replies:
      order.get: { change: { packed: true } }
    expect: { status: refused, reason: { step: unsent } }

  - name: It is not sent abroad
    input: { address: { country: CA } }
    expect: { status: refused, reason: { step: same_country } }

  - name: When Vendure refuses the change, the order is closed again
    replies:
      order.get: *opened
      order.set_address:
        reply: { data: { it: { errorCode: REFUND_PAYMENT_ID_MISSING_ERROR, message: The price would fall. } } }
    expect:
      status: refused
      reason: { step: change, message: We could not change the address. }
      writes: *all
      standing: []

  - name: An order that cannot be closed is left for an operator
    replies:
      order.get: *opened
      order.close:
        reply: { data: { it: { errorCode: ORDER_STATE_TRANSITION_ERROR, transitionError: A payment is due. } } }
    expect: { status: failed, reason: { step: close }, writes: *all, standing: [open, change] }
