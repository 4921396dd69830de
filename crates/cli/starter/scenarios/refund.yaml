# yaml-language-server: $schema=../schemas/scenario.schema.json
#
# `interlock test` runs these cases with no backend. Each takes what is above `cases` as its defaults.
workflow: refund
subject: c-100
input: { order_id: o-1, amount: 20 }
replies:
  order.query:
    result: { customer_id: c-100, status: completed, paid: 400, refunded: 0 }
  payment.refund:
    result: { refund_id: r-1 }

cases:
  - name: A small refund is paid at once
    expect:
      status: completed
      output: { refund_id: r-1 }
      writes:
        - payment.refund: { order_id: o-1, amount: 20 }

  # A case fails on any write that it does not list.
  - name: Another customer's order seems not to exist
    subject: c-200
    expect:
      status: refused
      reason: { message: We could not find that order. }

  - name: An order on its way is not refunded
    replies:
      order.query: { change: { status: shipped } }
    expect:
      status: refused
      reason: { step: completed }

  - name: No more is paid back than was paid
    input: { amount: 400.01 }
    expect:
      status: refused
      reason: { step: covered }

  - name: A large refund is paid once finance approves
    input: { amount: 250 }
    decisions:
      - approve: review
    expect:
      status: completed
      writes:
        - payment.refund: { order_id: o-1, amount: 250 }

  - name: Finance rejects a large refund
    input: { amount: 250 }
    decisions:
      - reject: review
    expect:
      status: refused
      reason: { kind: rejected }
