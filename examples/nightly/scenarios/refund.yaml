workflow: refund
subject: c-1
input: { order_id: "00001001", amount: 20, currency: USD, zip: "02108" }
replies:
  order.query:
    result: { customer_id: c-1, zip: "02108", currency: USD, paid: 400, refunded: 0 }
  payment.refund:
    result: { refund_id: r-1 }

cases:
  - name: A small refund is paid at once
    expect:
      status: completed
      writes:
        - payment.refund: { order_id: "00001001", amount: 20, currency: USD, reason: goodwill }

  - name: An order that is not there is refused
    replies:
      order.query: { status: 404 }
    expect: { status: refused, reason: { message: There is no such order. } }

  - name: A row with another ZIP code is refused
    input: { zip: "02109" }
    expect: { status: refused, reason: { step: theirs } }

  - name: A row in another currency is refused
    input: { currency: EUR }
    expect: { status: refused, reason: { message: The order was paid in USD. } }

  - name: No more is paid back than was paid
    input: { amount: 400.01 }
    expect: { status: refused, reason: { step: covered } }

  - name: A large refund is paid once finance approves
    input: { amount: 250, reason: damaged }
    decisions:
      - approve: review
    expect:
      status: completed
      writes:
        - payment.refund: { order_id: "00001001", amount: 250, currency: USD, reason: damaged }

  - name: Finance rejects a large refund
    input: { amount: 250 }
    decisions:
      - reject: review
    expect: { status: refused, reason: { kind: rejected } }

  - name: A refund whose reply is lost is paid once
    replies:
      payment.refund:
        - error: lost
        - result: { refund_id: r-1 }
    expect:
      status: completed
      writes:
        - payment.refund: { order_id: "00001001", amount: 20, currency: USD, reason: goodwill }
