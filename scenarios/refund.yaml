# yaml-language-server: $schema=../schemas/scenario.schema.json
workflow: refund
subject: c-100
now: 2027-03-10T12:00:00Z
input: { order_id: o-1 }
replies:
  order.query:
    result:
      customer_id: c-100
      status: completed
      completed_at: 2027-03-01T12:00:00Z
      address: { country: US }
      invoice: {}
      paid: 400.00
      refunded: 0
      lines: []
  risk.order: { result: { level: low } }
  payment.refund: { result: { refund_id: r-1 } }

cases:
  - name: Up to 200 is paid at once
    input: { amount: 200 }
    expect:
      status: completed
      output: { refund_id: r-1, amount: 200 }
      writes:
        - payment.refund: { order_id: o-1, amount: 200 }

  - name: Without an amount, all that is left is paid, to the cent
    replies:
      order.query: { change: { paid: 59.90, refunded: 19.99 } }
    expect:
      status: completed
      writes:
        - payment.refund: { order_id: o-1, amount: 39.91 }

  - name: A missing order is not found
    replies:
      order.query: { status: 404 }
    expect: &not-found
      status: refused
      reason: { kind: tool, step: order, message: We could not find that order. }

  - name: Another customer's order is refused in the same words
    subject: c-200
    expect: *not-found

  - name: An order is not refunded twice
    replies:
      order.query: { change: { refunded: 400 } }
    expect: { status: refused, reason: { step: not_refunded } }

  - name: An order on its way is not refunded
    replies:
      order.query: { change: { status: shipped } }
    expect: { status: refused, reason: { step: completed } }

  - name: A second after 30 days is too late
    now: 2027-03-31T12:00:01Z
    expect: { status: refused, reason: { step: recent } }

  - name: A cent more than was paid is refused
    input: { amount: 400.01 }
    expect:
      status: refused
      reason: { step: covered, message: At most 400.00 can still be refunded. }

  - name: A part of a cent is refused
    input: { amount: 10.005 }
    expect: { status: refused, reason: { step: whole_cents } }

  - name: A customer gets at most 1000 a day
    input: { amount: 100.01 }
    given: { used: { daily: 900 } }
    expect: { status: refused, reason: { kind: limit, step: daily } }

  - name: Earlier refunds count towards the 200 that need finance
    input: { amount: 50.01 }
    replies:
      order.query: { change: { refunded: 150 } }
    expect:
      status: waiting
      approvals:
        - { step: review, role: finance, show: { paid: 400, already_refunded: 150, risk: low } }

  - name: A risky refund is paid once finance approves
    input: { amount: 5 }
    replies:
      risk.order: { result: { level: high } }
    decisions:
      - approve: review
    expect:
      status: completed
      writes:
        - payment.refund: { order_id: o-1, amount: 5 }

  - name: Finance rejects
    decisions:
      - reject: review
    expect: { status: refused, reason: { kind: rejected, step: review } }

  - name: Nobody decides within three days
    decisions:
      - wait: 72h
    expect: { status: refused, reason: { kind: expired, step: review } }

  - name: Finance lowers the amount, and a second person approves
    input: { amount: 300 }
    decisions:
      - { edit: review, input: { order_id: o-1, amount: 120 } }
      - approve: review
    expect:
      status: completed
      writes:
        - payment.refund: { order_id: o-1, amount: 120 }

  - name: An order that is refunded while finance decides is not paid again
    replies:
      order.query: { after: review, change: { refunded: 400 } }
    decisions:
      - approve: review
    expect: { status: refused, reason: { step: not_refunded } }

  - name: What a model proposed is paid once the customer agrees
    proposed: true
    input: { amount: 20 }
    decisions:
      - customer: agree
    expect: &paid-20
      status: completed
      writes:
        - payment.refund: { order_id: o-1, amount: 20 }

  - name: The customer declines what a model proposed
    proposed: true
    decisions:
      - customer: decline
    expect: { status: refused, reason: { kind: rejected, step: agreed } }

  - name: After a lost reply the same write is sent again
    input: { amount: 20 }
    replies:
      payment.refund:
        - error: lost
        - result: { refund_id: r-1 }
    expect: *paid-20

  - name: With no reply at all, an operator says that it landed
    input: { amount: 20 }
    replies:
      payment.refund: { error: lost }
    decisions:
      - { resolve: applied, result: { refund_id: r-9 } }
    expect:
      <<: *paid-20
      output: { refund_id: r-9, amount: 20 }
