# yaml-language-server: $schema=../../schemas/tools.schema.json
#
# Written from Shopify's documentation, and never run against Shopify.
#
# Each query names its one field `it`, so that tools can share their conditions. Money is in the currency
# that the customer paid in.

order.owner:
  description: Whose order it is. Null for a guest's order, and for one that does not exist.
  effect: read
  http:
    <<: &query
      backend: shopify
      method: POST
      path: /graphql.json
      # Shopify's 400, 402, 404 and 423 are about the request or the store, and no answer for the customer.
      rejections: []
      retry_if: >-
        has(reply.errors) && reply.errors != null && size(reply.errors) > 0 && reply.errors.all(e,
          has(e.extensions) && has(e.extensions.code) && e.extensions.code in ['THROTTLED', 'INTERNAL_SERVER_ERROR'])
      fail_if: has(reply.errors) && reply.errors != null && size(reply.errors) > 0
    send:
      query: "query($id: ID!) { it: order(id: $id) { customer { id } } }"
      variables: { id: "${{ args.order_id }}" }
    result:
      customer_id: "${{ reply.data.it == null || reply.data.it.customer == null ? null : reply.data.it.customer.id }}"
  retry: &patiently { attempts: 4, backoff: 1s }
  input:
    # One spelling for each order, so that it has one lock.
    order_id: &order-id { type: string, pattern: "^gid://shopify/Order/[1-9][0-9]{0,19}$", keep: true }
  output:
    customer_id: { type: [string, "null"] }

order.get:
  description: An order, with what the rules and the probes need to know of it.
  effect: read
  http:
    <<: *query
    send:
      query: |
        query($id: ID!) {
          it: order(id: $id) {
            cancelledAt displayFulfillmentStatus presentmentCurrencyCode
            cancellation { staffNote }
            shippingAddress {
              firstName lastName company address1 address2 city provinceCode zip countryCode: countryCodeV2 phone
            }
            refunds { id note }
            transactions { id kind status gateway parentTransaction { id } amountSet { presentmentMoney { amount } } }
          }
        }
      variables: { id: "${{ args.order_id }}" }
    result:
      cancelled: ${{ reply.data.it.cancelledAt != null }}
      cancellation_note: "${{ reply.data.it.cancellation == null ? null : reply.data.it.cancellation.staffNote }}"
      unsent: ${{ reply.data.it.displayFulfillmentStatus == 'UNFULFILLED' }}
      currency: ${{ reply.data.it.presentmentCurrencyCode }}
      address: ${{ reply.data.it.shippingAddress }}
      refunds: ${{ reply.data.it.refunds }}
      # A refund that may yet be paid counts as paid.
      refunded: >-
        ${{ sum(reply.data.it.transactions.map(r, r.kind == 'REFUND' && !(r.status in ['FAILURE', 'ERROR']),
          decimal(r.amountSet.presentmentMoney.amount))) }}
      payments: >-
        ${{ reply.data.it.transactions.map(p, p.kind in ['SALE', 'CAPTURE'] && p.status == 'SUCCESS' && p.gateway != null, {
          'id': p.id, 'gateway': p.gateway,
          'left': decimal(p.amountSet.presentmentMoney.amount) - sum(reply.data.it.transactions.map(r,
            r.kind == 'REFUND' && !(r.status in ['FAILURE', 'ERROR']) && r.parentTransaction != null && r.parentTransaction.id == p.id,
            decimal(r.amountSet.presentmentMoney.amount))) }) }}
  retry: *patiently
  input:
    order_id: *order-id
  output:
    cancelled: { type: boolean }
    cancellation_note: { type: [string, "null"] }
    unsent: { type: boolean }
    currency: { type: string }
    address: { type: [object, "null"], sensitive: true }
    refunds:
      type: array
      items: { type: object, required: [id, note], properties: { id: { type: string }, note: { type: [string, "null"] } } }
    refunded: { type: number }
    payments:
      type: array
      items:
        type: object
        required: [id, gateway, left]
        properties: { id: { type: string }, gateway: { type: string }, left: { type: number } }

refund.get:
  description: Whether a refund's money has moved. Shopify can record a refund that the gateway has not paid.
  effect: read
  http:
    <<: *query
    send:
      query: "query($id: ID!) { it: refund(id: $id) { transactions(first: 1) { nodes { status } } } }"
      variables: { id: "${{ args.refund_id }}" }
    # refund.create makes refunds of one transaction.
    result: { status: "${{ reply.data.it.transactions.nodes[0].status }}" }
  retry: *patiently
  input:
    refund_id: { type: string, keep: true }
  output:
    status: { enum: [SUCCESS, FAILURE, ERROR, PENDING, AWAITING_RESPONSE, UNKNOWN] }

order.set_address:
  description: Replace an order's shipping address.
  effect: write
  http:
    <<: &mutation
      <<: *query
      # Only these four errors say that nothing was done, and only if the mutation has no result and they are not about
      # a field of it. Of the user errors, an internal one is no answer, and nor is "in progress", which is what a
      # resend is told while the first request runs. A refund's user errors have a message and no code.
      unknown_if: >-
        has(reply.errors) && reply.errors != null && size(reply.errors) > 0
        ? has(reply.data) && reply.data != null && has(reply.data.it) && reply.data.it != null
          || !reply.errors.all(e, (!has(e.path) || size(e.path) == 1) && has(e.extensions) && has(e.extensions.code)
            && e.extensions.code in ['THROTTLED', 'ACCESS_DENIED', 'SHOP_INACTIVE', 'MAX_COST_EXCEEDED'])
        : reply.data.it.userErrors.exists(e, has(e.code) ? e.code in ['INTERNAL_ERROR', 'IDEMPOTENCY_CONCURRENT_REQUEST'] : e.message.contains('in progress'))
          || size(reply.data.it.userErrors) > 0 && has(reply.data.it.made) && reply.data.it.made != null
      retry_if: has(reply.errors) && reply.errors != null && reply.errors.exists(e, e.extensions.code == 'THROTTLED')
      fail_if: >-
        has(reply.errors) && reply.errors != null && size(reply.errors) > 0
        || reply.data.it.userErrors.exists(e, has(e.code) && e.code == 'NO_REFUND_PERMISSION')
      error_if: size(reply.data.it.userErrors) > 0
    send:
      query: "mutation($input: OrderInput!) { it: orderUpdate(input: $input) { userErrors { field message } } }"
      variables:
        input: { id: "${{ args.order_id }}", shippingAddress: "${{ args.address }}" }
  timeout: 30s
  retry: *patiently
  input:
    order_id: *order-id
    # Every field is given, if only as null, so that nothing is left of the old address.
    address:
      type: object
      sensitive: true
      required: [firstName, lastName, company, address1, address2, city, provinceCode, zip, countryCode, phone]
      additionalProperties: false
      properties:
        firstName: &optional-line { type: [string, "null"] }
        lastName: &line { type: string }
        company: *optional-line
        address1: *line
        address2: *optional-line
        city: *line
        provinceCode: *optional-line
        zip: *optional-line
        countryCode: *line
        phone: *optional-line
  # If Shopify has tidied the address, this says no, and the same address is written again.
  probe:
    <<: &look-at-the-order
      call: order.get
      with: { order_id: "${{ args.order_id }}" }
    applied: result.address == args.address
    settle: 1m
  lock: order:${{ args.order_id }}
  requires:
    - &their-order
      call: order.owner
      same: [order_id]
      holds: result.customer_id == caller.subject
    - &still-here
      call: order.get
      same: [order_id]
      as: order
      holds: result.unsent && !result.cancelled
    # Another country may mean other taxes and postage.
    - holds: order.address != null && args.address.countryCode == order.address.countryCode

order.cancel:
  description: Have Shopify cancel an order, restock it and pay it back. It does so in a job, after it has replied.
  effect: write
  http:
    <<: *mutation
    send:
      query: |
        mutation($id: ID!, $note: String!) {
          it: orderCancel(
            orderId: $id, reason: CUSTOMER, staffNote: $note, restock: true, notifyCustomer: true,
            refundMethod: { originalPaymentMethodsRefund: true }
          ) {
            made: job { id }
            userErrors: orderCancelUserErrors { code message }
          }
        }
      variables: { id: "${{ args.order_id }}", note: "Interlock ${{ call.key }}" }
  timeout: 30s
  retry: *patiently
  input:
    order_id: *order-id
  probe:
    <<: *look-at-the-order
    applied: result.cancellation_note == 'Interlock ' + call.key
    settle: 15m
  lock: order:${{ args.order_id }}
  requires:
    - *their-order
    - *still-here
    - limit: { per: shop, max: 200, window: 24h, then: pause }

refund.create:
  description: Pay back some or all of one payment.
  effect: write
  http:
    <<: *mutation
    send:
      query: |
        mutation($input: RefundInput!, $key: String!) {
          it: refundCreate(input: $input) @idempotent(key: $key) {
            made: refund { id }
            userErrors { field message }
          }
        }
      variables:
        key: ${{ call.key }}
        input:
          orderId: ${{ args.order_id }}
          currency: ${{ args.currency }}
          note: Interlock ${{ call.key }}
          notify: true
          transactions:
            - orderId: ${{ args.order_id }}
              parentId: ${{ args.payment_id }}
              gateway: ${{ args.gateway }}
              kind: REFUND
              amount: ${{ string(args.amount) }}
    result: { refund_id: "${{ reply.data.it.made.id }}" }
  timeout: 30s
  retry: *patiently
  idempotency: { lifetime: 24h }
  probe:
    <<: *look-at-the-order
    applied: result.refunds.exists(r, r.note == 'Interlock ' + call.key)
    result: { refund_id: "${{ result.refunds.filter(r, r.note == 'Interlock ' + call.key)[0].id }}" }
    settle: 15m
  input:
    order_id: *order-id
    payment_id: { type: string, keep: true }
    gateway: { type: string, keep: true }
    amount: { type: number, exclusiveMinimum: 0, multipleOf: 0.01, keep: true }
    currency: { type: string, keep: true }
  output:
    refund_id: { type: string, keep: true }
  lock: order:${{ args.order_id }}
  requires:
    - *their-order
    - call: order.get
      same: [order_id]
      as: order
      holds: >-
        args.currency == result.currency
        && result.payments.exists(p, p.id == args.payment_id && p.gateway == args.gateway && args.amount <= p.left)
    - holds: args.currency == 'USD' && order.refunded + args.amount <= 100
      or_approved_by: finance
