# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: cancel-order
subject: "1"
input: { order_id: "5" }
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
  order.cancel: { result: { state: Cancelled } }
  payment.refund: { result: { refund_id: "1", state: Settled } }

cases:
  - name: The order is cancelled and paid back, with no approval
    replies:
      order.get: &cancelled { after: cancel, change: { state: Cancelled, items: 0 } }
    expect:
      status: completed
      output: { state: Cancelled, refunded: 150 }
      writes: &both
        - &cancel { order.cancel: { order_id: "5" } }
        - payment.refund: { order_id: "5", payment_id: "7", amount: 150 }

  - name: Each payment gets back what is left of it
    replies:
      order.get:
        - change: { payments: [{ id: "7", left: 120 }, { id: "8", left: 0 }, { id: "9", left: 10.50 }] }
        - *cancelled
    expect:
      status: completed
      writes:
        - *cancel
        - payment.refund: { order_id: "5", payment_id: "7", amount: 120 }
        - payment.refund: { order_id: "5", payment_id: "9", amount: 10.50 }

  - name: Another customer's order is not found
    subject: "2"
    expect: { status: refused, reason: { step: order, message: We could not find that order. } }

  - name: A shipped order is not cancelled
    replies:
      order.get: { change: { state: Shipped, packed: true } }
    expect: { status: refused, reason: { step: unsent } }

  - name: When Vendure refuses, nothing is paid back
    replies:
      order.cancel:
        reply: { data: { it: { errorCode: EMPTY_ORDER_LINE_SELECTION_ERROR, message: No lines. } } }
    expect: { status: refused, reason: { step: cancel }, writes: [*cancel] }

  - name: An error that comes after the items were cancelled is no refusal
    replies:
      order.cancel:
        reply: { data: { it: { errorCode: ORDER_STATE_TRANSITION_ERROR, message: No., halfDone: Not allowed. } } }
      order.get: { after: cancel, change: { items: 0 } }
    expect: { status: completed, output: { state: PaymentSettled, refunded: 150 }, writes: *both }

  - name: A refund that fails leaves the cancellation for an operator
    replies:
      order.get: *cancelled
      payment.refund: { reply: { data: { it: { id: "1", state: Failed } } } }
    expect: { status: failed, reason: { step: pay }, writes: *both, standing: [cancel] }
