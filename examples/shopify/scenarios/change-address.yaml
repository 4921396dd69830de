# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: change-address
subject: gid://shopify/Customer/1
input: &input
  order_id: gid://shopify/Order/5
  address: &address
    firstName: Sam
    lastName: Example
    company: null
    address1: 9 New Street
    address2: null
    city: Bend
    provinceCode: OR
    zip: "97701"
    countryCode: US
    phone: null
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
  order.set_address: { reply: { data: { it: { userErrors: [] } } } }

cases:
  - name: The address is changed
    expect:
      status: completed
      writes: &change
        - order.set_address: *input

  - name: Another customer's order is not found
    subject: gid://shopify/Customer/2
    expect: { status: refused, reason: { step: theirs } }

  - name: An order that is being sent keeps its address
    replies:
      order.get: { change: { unsent: false } }
    expect: { status: refused, reason: { step: unsent } }

  - name: An order with nothing to send has no address to change
    replies:
      order.get: { change: { address: null } }
    expect: { status: refused, reason: { step: unsent } }

  - name: It is not sent abroad
    input: { address: { countryCode: CA } }
    expect: { status: refused, reason: { step: same_country } }

  - name: A user error is told in our words
    replies:
      order.set_address:
        reply: { data: { it: { userErrors: [{ field: [shippingAddress, zip], message: Not a ZIP code of Oregon. }] } } }
    expect: { status: refused, reason: { step: change, message: We could not change the address. }, writes: *change }

  - name: After a lost reply, the probe finds the new address
    replies:
      order.set_address: { error: lost }
      order.get: { after: change, change: { address: *address } }
    expect: { status: completed, writes: *change }

  - name: The old address is not taken for the new one
    replies:
      order.set_address: { error: lost }
    expect: { status: waiting, writes: *change }
