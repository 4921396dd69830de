# yaml-language-server: $schema=../schemas/scenario.schema.json
workflow: cancel-order
subject: c-100
input: { order_id: o-1 }
# Each write needs facts that the one before it brings about.
replies:
  order.query:
    - result:
        customer_id: c-100
        status: pending
        address: { country: US }
        invoice: {}
        paid: 59.90
        refunded: 10
        lines:
          - { sku: mug, quantity: 2, restocked: 0 }
          - { sku: tea, quantity: 1, restocked: 0 }
    - after: restock
      change:
        lines:
          - { sku: mug, quantity: 2, restocked: 2 }
          - { sku: tea, quantity: 1, restocked: 1 }
    - { after: cancel, change: { status: cancelled } }
  warehouse.query:
    - result: { stage: queued }
    - { after: hold, result: { stage: held } }
  risk.order: { result: { level: low } }
  warehouse.hold: {}
  warehouse.release: {}
  stock.put_back: {}
  stock.take_back: {}
  order.cancel: {}
  payment.pay_back: {}

cases:
  - name: An order is held, restocked, cancelled and paid back, in that order
    expect: &done
      status: completed
      output: { paid_back: 49.90 }
      writes: &all
        - &hold { warehouse.hold: { order_id: o-1 } }
        - &mugs { stock.put_back: { order_id: o-1, sku: mug, quantity: 2 } }
        - &tea { stock.put_back: { order_id: o-1, sku: tea, quantity: 1 } }
        - &cancel { order.cancel: { order_id: o-1 } }
        - payment.pay_back: { order_id: o-1, amount: 49.90 }

  - name: Nothing is paid back where nothing is owed
    replies:
      order.query: { change: { refunded: 59.90 } }
    expect:
      status: completed
      output: { paid_back: 0 }
      writes: [*hold, *mugs, *tea, *cancel]

  - name: Another customer's order seems not to exist
    subject: c-200
    expect: { status: refused, reason: { message: We could not find that order. } }

  - name: A shipped order is not cancelled
    replies:
      order.query: { change: { status: shipped } }
    expect: { status: refused, reason: { step: unshipped } }

  - name: A packed order is not cancelled
    replies:
      warehouse.query: { result: { stage: packed } }
    expect: { status: refused, reason: { step: unpacked } }

  - name: No order is cancelled in a conversation that changed an address
    given: { wrote: [address-update] }
    expect: { status: refused, reason: { kind: excluded } }

  - name: If a line cannot be restocked, what was done is undone, last first
    replies:
      stock.put_back: { when: { sku: tea }, status: 422 }
      # It is read at the start, and again before each line.
      order.query:
        - { times: 2, change: {} }
        - change:
            lines:
              - { sku: mug, quantity: 2, restocked: 2 }
              - { sku: tea, quantity: 1, restocked: 0 }
    expect:
      status: failed
      reason: { kind: tool, step: restock }
      writes:
        - *hold
        - *mugs
        - *tea
        - stock.take_back: { order_id: o-1, sku: mug, quantity: 2 }
        - warehouse.release: { order_id: o-1 }
      standing: []

  - name: Once it is cancelled, a failed payment undoes nothing
    replies:
      payment.pay_back: { status: 422 }
    expect:
      status: failed
      writes: *all
      standing: [hold, restock, restock, cancel]

  - name: An operator tries a failed payment again
    replies:
      payment.pay_back: [{ status: 422 }, {}]
    decisions:
      - operator: retry
    expect: *done

  - name: A risky order is cancelled once support approves
    replies: &risky
      risk.order: { result: { level: medium } }
    decisions:
      - approve: review
    expect: *done

  - name: Support rejects
    replies: *risky
    decisions:
      - reject: review
    expect: { status: refused, reason: { kind: rejected, step: review } }

  - name: The request is withdrawn while support decides
    replies: *risky
    decisions:
      - operator: cancel
    expect: { status: cancelled }

  - name: What a model proposed is done once the customer agrees
    proposed: true
    decisions:
      - customer: agree
    expect: *done

  - name: The customer declines what a model proposed
    proposed: true
    decisions:
      - customer: decline
    expect: { status: refused, reason: { kind: rejected, step: agreed } }
