# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: cancel-order
subject: c-100
input: { order_id: o-1, credit: 5 }
replies:
  order.get:
    result:
      customer_id: c-100
      lines:
        - { sku: mug, quantity: 2 }
        - { sku: tea, quantity: 1 }
  payment.get:
    result: { paid: 59.90, refunded: 10 }
  parcel.get:
    - result: { stage: queued }
    - { after: stop.hold, result: { stage: held } }
  parcel.hold: {}
  parcel.release: {}
  payment.refund: { result: { id: refund-1 } }
  stock.put_back: {}
  credit.issue: { result: { id: credit-1 } }

cases:
  - name: An order is held, refunded, restocked and credited, in that order
    expect: &done
      status: completed
      output: { refund_id: refund-1, refunded: 49.90, restocked: 3, credit_id: credit-1 }
      writes:
        - &hold { parcel.hold: { order_id: o-1 } }
        - &refund { payment.refund: { order_id: o-1, amount: 49.90 } }
        - &mugs { stock.put_back: { order_id: o-1, sku: mug, quantity: 2 } }
        - &tea { stock.put_back: { order_id: o-1, sku: tea, quantity: 1 } }
        - &credit { credit.issue: { customer_id: c-100, amount: 5 } }

  - name: With no credit, that child is skipped
    input: { credit: 0 }
    expect:
      status: completed
      output: { refund_id: refund-1, refunded: 49.90, restocked: 3, credit_id: null }
      writes: [*hold, *refund, *mugs, *tea]

  - name: Another customer's order seems not to exist
    subject: c-200
    expect: { status: refused, reason: { message: We could not find that order. } }

  - name: An order is not refunded twice
    replies:
      payment.get: { change: { refunded: 59.90 } }
    expect: { status: refused, reason: { step: unrefunded } }

  - name: An order of 51 lines is refused before anything is written
    replies:
      order.get:
        change:
          lines: [&l { sku: mug, quantity: 1 },
            *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l,
            *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l, *l]
    expect: { status: refused, reason: { step: short } }

  - name: A child's gate refuses the whole run, in the child's words
    replies:
      parcel.get: { result: { stage: packed } }
    expect:
      status: refused
      reason: { step: stop.unpacked, message: The warehouse has already packed this order. }

  - name: One approval in the parent serves a child's refund
    replies: &large
      payment.get: { change: { paid: 490 } }
    decisions:
      - approve: review
    expect:
      status: completed
      writes: [*hold, { payment.refund: { order_id: o-1, amount: 480 } }, *mugs, *tea, *credit]

  - name: Nothing is written if finance says no
    replies: *large
    decisions:
      - reject: review
    expect: { status: refused, reason: { kind: rejected, step: review } }

  - name: A refund that is rejected releases the hold, and the parent's words are used
    replies:
      payment.refund: { status: 422 }
    expect:
      status: refused
      reason: { step: refund.pay, message: "We could not refund this order, so it has not been cancelled." }
      writes: [*hold, *refund, { parcel.release: { order_id: o-1 } }]
      standing: []

  - name: After the refund, a line that cannot be restocked releases nothing
    replies:
      stock.put_back: { when: { sku: tea }, status: 422 }
    expect:
      status: failed
      reason: { step: "restock[1].put" }
      writes: [*hold, *refund, *mugs, *tea]
      standing: [stop.hold, refund.pay, "restock[0].put"]

  - name: After the refund, a spent allowance releases nothing
    given: { used: { issue-credit/allowance: 16 } }
    expect:
      status: refused
      reason: { kind: limit, step: credit.allowance }
      writes: [*hold, *refund, *mugs, *tea]

  - name: An outage of the wallet parks the run
    replies:
      credit.issue: { error: not_sent }
    decisions:
      - wait: 1h
    expect: { status: waiting, waiting_for: outage, writes: [*hold, *refund, *mugs, *tea, *credit] }

  - name: After the refund, an outage that lasts too long releases nothing
    replies:
      credit.issue: { error: not_sent }
    decisions:
      - wait: 2h
    expect: { status: failed, reason: { step: credit.grant }, writes: [*hold, *refund, *mugs, *tea, *credit] }

  - name: A parked run carries on by itself after an hour
    replies:
      payment.refund:
        - { status: 503, times: 3 }
        - result: { id: refund-1 }
    decisions:
      - wait: 1h
    expect: *done
