# yaml-language-server: $schema=../schemas/scenario.schema.json
workflow: address-update
subject: c-100
input:
  order_id: o-1
  address: &new
    { recipient: A. Customer, street: 2 New Road, city: Salem, region: OR, postal_code: "97301", country: US }
replies:
  order.query:
    result:
      customer_id: c-100
      status: pending
      address: { street: 1 Old Road, country: US }
      invoice: {}
      paid: 80
      refunded: 0
      lines: []
  risk.address: { result: { level: low } }
  support.ticket: {}
  order.set_address: {}

cases:
  - name: A pending order gets its new address
    expect:
      status: completed
      output: { address: *new }
      writes: &changed
        - order.set_address: { order_id: o-1, address: *new }

  - name: Another customer's order seems not to exist
    subject: c-200
    expect: { status: refused, reason: { message: We could not find that order. } }

  - name: A shipped order keeps its address
    replies:
      order.query: { change: { status: shipped } }
    expect: { status: refused, reason: { step: unshipped } }

  - name: An order is not sent abroad
    input: { address: { country: JP, postal_code: 100-0001 } }
    expect: { status: refused, reason: { step: same_country } }

  - name: A postal code must be one of its country
    input: { address: { postal_code: "9730" } }
    expect: { status: refused, reason: { step: postal_code } }

  - name: A third change in one conversation is refused
    given: { used: { twice: 2 } }
    expect: { status: refused, reason: { kind: limit, step: twice } }

  - name: No address is changed in a conversation that cancelled an order
    given: { wrote: [cancel-order] }
    expect: { status: refused, reason: { kind: excluded } }

  - name: A risky address needs support, who are told once
    replies: &risky
      risk.address: { result: { level: high } }
    decisions:
      - approve: review
    expect:
      status: completed
      notifications: &ticket
        - support.ticket: { order_id: o-1, status: pending, address: *new, risk: high }
      writes: *changed

  - name: Support rejects a risky address
    replies: *risky
    decisions:
      - reject: review
    expect: { status: refused, reason: { kind: rejected }, notifications: *ticket }

  - name: An order that ships while support decides keeps its address
    replies:
      <<: *risky
      order.query: { after: review, change: { status: shipped } }
    decisions:
      - approve: review
    expect: { status: refused, reason: { step: unshipped }, notifications: *ticket }

  - name: What a model proposed is done once the customer agrees
    proposed: true
    decisions:
      - customer: agree
    expect: { status: completed, writes: *changed }

  - name: The customer declines what a model proposed
    proposed: true
    decisions:
      - customer: decline
    expect: { status: refused, reason: { kind: rejected, step: agreed } }
