# yaml-language-server: $schema=../schemas/scenario.schema.json
workflow: invoice-update
subject: c-100
input:
  order_id: o-1
  invoice: &new { title: Example Ltd, tax_id: 12-3456789 }
replies:
  order.query:
    result:
      customer_id: c-100
      status: completed
      address: { country: US }
      invoice: { title: A. Customer }
      paid: 80
      refunded: 0
      lines: []
  order.set_invoice: {}

cases:
  - name: An invoice is made out anew, for the third time
    given: { used: { reissues: 2 } }
    expect: &changed
      status: completed
      output: { invoice: *new }
      writes: &sent
        - order.set_invoice: { order_id: o-1, invoice: *new }

  - name: A fourth change is refused
    given: { used: { reissues: 3 } }
    expect: { status: refused, reason: { kind: limit, step: reissues } }

  - name: Another customer's order seems not to exist
    subject: c-200
    expect: { status: refused, reason: { message: We could not find that order. } }

  - name: A refunded order has no invoice
    replies:
      order.query: { change: { refunded: 80 } }
    expect: { status: refused, reason: { step: billed } }

  - name: After a lost reply, the probe finds the new invoice
    replies:
      order.set_invoice: { error: lost }
      order.query: { after: update, change: { invoice: *new } }
    expect: *changed

  - name: After a lost reply, a write that did not land is made again
    replies:
      order.set_invoice: [{ error: lost }, {}]
    expect: *changed

  - name: With a lost reply and no probe to be had, the run is in doubt
    replies:
      order.set_invoice: { error: lost }
      order.query: { after: update, status: 503 }
    expect: { status: in_doubt, writes: *sent }

  - name: What a model proposed is done once the customer agrees
    proposed: true
    decisions:
      - customer: agree
    expect: *changed

  - name: The customer declines what a model proposed
    proposed: true
    decisions:
      - customer: decline
    expect: { status: refused, reason: { kind: rejected, step: agreed } }

  - name: The customer does not answer within half an hour
    proposed: true
    decisions:
      - wait: 30m
    expect: { status: refused, reason: { kind: expired, step: agreed } }
