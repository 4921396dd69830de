# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: refund
subject: "1"
input: { order_id: "5", amount: 20 }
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
  payment.refund: &paid { reply: { data: { it: { id: "1", state: Settled } } } }

cases:
  - name: A small refund is paid at once
    expect: &done
      status: completed
      output: { refund_id: "1", state: Settled }
      writes: &refund
        - payment.refund: { order_id: "5", payment_id: "7", amount: 20 }

  - name: Earlier refunds count towards the threshold
    replies: &second
      order.get:
        change: { payments: [{ id: "7", left: 60 }], refunds: [{ id: "9", state: Settled, amount: 90, reason: null }] }
    decisions:
      - approve: review
    expect: *done

  - name: Finance says no
    replies: *second
    decisions:
      - reject: review
    expect: { status: refused, reason: { kind: rejected } }

  - name: More than was paid is not paid back
    input: { amount: 150.01 }
    expect: { status: refused, reason: { step: covered } }

  - name: A missing order is not found
    replies:
      order.get: { reply: { data: { it: null } } }
    expect: &not-found
      status: refused
      reason: { kind: tool, step: order, message: We could not find that order. }

  - name: Another customer's order is refused in the same words
    subject: "2"
    expect: *not-found

  - name: An expired token is our fault, and no refusal
    replies:
      order.get:
        reply: { data: { it: null }, errors: [{ message: Not authorized., path: [it], extensions: { code: FORBIDDEN } }] }
    expect: { status: failed, reason: { kind: tool, step: order } }

  - name: Vendure's own refusal is told in our words
    replies:
      payment.refund: { reply: { data: { it: { errorCode: REFUND_AMOUNT_ERROR, message: Too much. } } } }
    expect: { status: refused, reason: { step: pay, message: We could not make this refund. }, writes: *refund }

  - name: A wrong url is no missing order
    replies:
      order.get: { status: 404 }
    expect: { status: failed, reason: { step: order } }

  - name: An empty list of errors is no error
    replies:
      payment.refund: { reply: { data: &settled { it: { id: "1", state: Settled } }, errors: [] } }
    expect: *done

  - name: Nor is null
    replies:
      payment.refund: { reply: { data: *settled, errors: null } }
    expect: *done

  - name: An error beside a refund does not say that none was made
    replies:
      payment.refund: { reply: { data: *settled, errors: [{ message: No., path: [it], extensions: { code: FORBIDDEN } }] } }
    expect: { status: waiting, writes: *refund }

  - name: A throttled refund is sent again
    replies:
      payment.refund:
        - reply: { data: null, errors: [{ message: "ThrottlerException: Too Many Requests", path: [it] }] }
        - *paid
    expect: *done

  - name: After an internal error, an equal refund by someone else is not taken for this one
    replies:
      payment.refund: { reply: { data: null, errors: [{ message: The database is away., path: [it] }] } }
      order.get:
        after: pay
        change: { refunds: [{ id: "9", state: Settled, amount: 20, reason: Goodwill }] }
    expect: { status: waiting, waiting_for: timer, writes: *refund }

  - name: An error in reading back the refund does not say that none was made
    replies:
      payment.refund:
        reply: { data: null, errors: [{ message: Not found., path: [it, state], extensions: { code: ENTITY_NOT_FOUND } }] }
    expect: { status: waiting, waiting_for: timer, writes: *refund }
