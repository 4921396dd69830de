# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: cancel-order
subject: gid://shopify/Customer/1
input: &input { order_id: gid://shopify/Order/5 }
replies:
  order.owner: { reply: { data: { it: { customer: { id: gid://shopify/Customer/1 } } } } }
  order.get:
    result:
      cancelled: false
      cancellation_note: null
      unsent: true
      currency: USD
      address: { address1: 1 Old Road, countryCode: US }
      refunds: []
      refunded: 0
      payments: [{ id: gid://shopify/OrderTransaction/7, gateway: bogus, left: 150 }]
  order.cancel: { reply: { data: { it: { made: { id: gid://shopify/Job/1 }, userErrors: [] } } } }

cases:
  - name: The run completes once Shopify's job has cancelled the order
    replies:
      order.get:
        - { change: { cancelled: false }, times: 2 }
        - change: { cancelled: true }
    expect:
      status: completed
      output: { cancelled: true }
      writes: &cancel
        - order.cancel: *input

  - name: A job that never cancels it is left for an operator
    decisions: [wait: 1h]
    expect: { status: refused, reason: { kind: expired }, writes: *cancel, standing: [cancel] }

  - name: Another customer's order is not found
    subject: gid://shopify/Customer/2
    expect: { status: refused, reason: { step: theirs } }

  - name: An order that is being sent is not cancelled
    replies:
      order.get: { change: { unsent: false } }
    expect: { status: refused, reason: { step: unsent } }

  - name: A user error is a refusal
    replies:
      order.cancel: { reply: { data: { it: { made: null, userErrors: [{ code: INVALID, message: A return is open. }] } } } }
    expect: { status: refused, reason: { step: cancel }, writes: *cancel }

  - name: A missing permission is our fault, though it comes as a user error
    replies:
      order.cancel: { reply: { data: { it: { made: null, userErrors: [{ code: NO_REFUND_PERMISSION, message: No. }] } } } }
    expect: { status: failed, reason: { step: cancel }, writes: *cancel }

  - name: After an internal error, a cancellation by staff is not taken for this one
    replies:
      order.cancel: { reply: { data: { it: { made: null, userErrors: [{ code: INTERNAL_ERROR, message: Sorry. }] } } } }
      order.get: { after: cancel, change: { cancelled: true, cancellation_note: Fraud } }
    expect: { status: waiting, writes: *cancel }
