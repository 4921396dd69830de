# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: refund
subject: gid://shopify/Customer/1
input: { order_id: gid://shopify/Order/5, amount: 20 }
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
  refund.create: &made { reply: { data: { it: { made: { id: gid://shopify/Refund/1 }, userErrors: [] } } } }
  refund.get: { reply: { data: { it: { transactions: { nodes: [{ status: SUCCESS }] } } } } }

cases:
  - name: A small refund is paid at once
    expect: &done
      status: completed
      output: { refund_id: gid://shopify/Refund/1 }
      writes: &refund
        - refund.create: &args
            order_id: gid://shopify/Order/5
            payment_id: gid://shopify/OrderTransaction/7
            gateway: bogus
            amount: 20
            currency: USD

  - name: A pending refund counts towards the threshold, and a failed one does not
    replies: &second
      order.get:
        reply:
          data:
            it:
              cancelledAt: null
              cancellation: null
              displayFulfillmentStatus: FULFILLED
              presentmentCurrencyCode: USD
              shippingAddress: null
              refunds: [{ id: gid://shopify/Refund/8, note: null }, { id: gid://shopify/Refund/9, note: null }]
              transactions:
                - &sale
                  id: gid://shopify/OrderTransaction/7
                  kind: SALE
                  status: SUCCESS
                  gateway: bogus
                  parentTransaction: null
                  amountSet: { presentmentMoney: { amount: "150.0" } }
                - &pending
                  <<: *sale
                  id: gid://shopify/OrderTransaction/8
                  kind: REFUND
                  status: PENDING
                  parentTransaction: { id: gid://shopify/OrderTransaction/7 }
                  amountSet: { presentmentMoney: { amount: "90.5" } }
                - { <<: *pending, id: gid://shopify/OrderTransaction/9, status: FAILURE }
    expect:
      status: waiting
      approvals: [{ step: review, show: { already_refunded: 90.5 } }]

  - name: Finance says yes
    replies: *second
    decisions: [approve: review]
    expect: *done

  - name: More than is left is not paid back
    input: { amount: 59.51 }
    replies: *second
    expect: { status: refused, reason: { step: covered } }

  - name: In another currency finance always decides, and says no
    replies:
      order.get: { change: { currency: KWD } }
    decisions: [reject: review]
    expect: { status: refused, reason: { kind: rejected } }

  - name: A refund that the gateway fails later is no success
    replies:
      refund.get: [result: { status: PENDING }, result: { status: FAILURE }]
    decisions: [wait: 15m]
    expect: { status: refused, reason: { step: paid }, writes: *refund, standing: [pay] }

  - name: A missing order is not found
    replies:
      order.owner: { reply: { data: { it: null } } }
    expect: &not-found
      status: refused
      reason: { step: theirs, message: We could not find that order. }

  - name: Another customer's order is refused in the same words
    subject: gid://shopify/Customer/2
    expect: *not-found

  - name: A frozen shop is no missing order
    replies:
      order.owner: { status: 402 }
    expect: { status: failed, reason: { step: owner } }

  - name: Nor is it a refused refund
    replies:
      refund.create: { status: 402 }
    expect: { status: failed, reason: { step: pay }, writes: *refund }

  - name: A missing scope is our fault, and no missing order
    replies:
      order.owner:
        reply: &denied { data: { it: null }, errors: [{ message: Denied., path: [it], extensions: { code: ACCESS_DENIED } }] }
    expect: { status: failed, reason: { step: owner } }

  - name: Nor is it a refusal of the refund
    replies:
      refund.create: { reply: *denied }
    expect: { status: failed, reason: { step: pay }, writes: *refund }

  - name: A user error is told in our words
    replies:
      refund.create: &user-error { reply: { data: { it: { made: null, userErrors: [{ field: null, message: Too much. }] } } } }
    expect: { status: refused, reason: { step: pay, message: We could not make this refund. }, writes: *refund }

  - name: A throttled refund is sent again, however long it is throttled
    replies:
      refund.create:
        - { reply: { errors: [{ message: Throttled, extensions: { code: THROTTLED } }] }, times: 4 }
        - *made
    decisions: [wait: 1m]
    expect: *done

  - name: After an internal error it is sent again under its key, until the first request has ended
    replies:
      refund.create:
        - reply: &internal { errors: [{ message: Internal error., extensions: { code: INTERNAL_SERVER_ERROR } }] }
        - reply: { data: { it: { made: null, userErrors: [{ field: null, message: This request is currently in progress. }] } } }
        - *made
    expect: *done

  - name: A user error for a resend says nothing of the first request
    replies:
      refund.create: [error: lost, *user-error]
    expect: { status: in_doubt, writes: *refund }

  - name: An error in reading back the refund does not say that none was made
    replies:
      refund.create:
        reply:
          data: { it: { made: null, userErrors: [] } }
          errors: [{ message: Denied., path: [it, made], extensions: { code: ACCESS_DENIED } }]
    expect: { status: waiting, writes: *refund }

  - name: Nor does an error without a path, beside a refund
    replies:
      refund.create:
        reply:
          data: &refunded { it: { made: { id: gid://shopify/Refund/1 }, userErrors: [] } }
          errors: [{ message: Denied., extensions: { code: ACCESS_DENIED } }]
    expect: { status: waiting, writes: *refund }

  - name: An empty list of errors is no error
    replies:
      refund.create: { reply: { data: *refunded, errors: [] } }
      refund.get: { reply: { data: &succeeded { it: { transactions: { nodes: [{ status: SUCCESS }] } } }, errors: [] } }
    expect: *done

  - name: Nor is null
    replies:
      refund.create: { reply: { data: *refunded, errors: null } }
      refund.get: { reply: { data: *succeeded, errors: null } }
    expect: *done

  - name: A request that is still running is not refused
    replies:
      refund.create:
        - reply: { data: { it: { made: null, userErrors: [{ code: IDEMPOTENCY_CONCURRENT_REQUEST, message: Wait. }] } } }
        - *made
    expect: *done

  - name: A read that meets an internal error is made again
    replies:
      refund.get: [reply: *internal, result: { status: SUCCESS }]
    expect: *done
