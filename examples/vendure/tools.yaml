# yaml-language-server: $schema=../../schemas/tools.schema.json
#
# Each query names its one field `it`, so that all tools can share their conditions. Vendure counts money in
# hundredths, and takes no idempotency key, so every write has a probe.

order.get:
  description: An order, with what the rules and the probes need to know of it.
  effect: read
  http:
    <<: &admin-api
      backend: vendure
      method: POST
      path: /admin-api
      # A 400 or a 404 is a mistake in a query or in the url.
      rejections: []
      # An internal error may have no code. An error below `it` comes after the mutation has been committed.
      unknown_if: >-
        has(reply.errors) && reply.errors != null && size(reply.errors) > 0
        ? has(reply.data) && reply.data != null && has(reply.data.it) && reply.data.it != null
          || !reply.errors.all(e, has(e.path) && e.path == ['it'] && (
            e.message.startsWith('ThrottlerException') || has(e.extensions) && e.extensions.code in
            ['FORBIDDEN', 'UNAUTHORIZED', 'CHANNEL_NOT_FOUND', 'ENTITY_NOT_FOUND', 'USER_INPUT_ERROR', 'ILLEGAL_OPERATION']))
        : reply.data.it != null && has(reply.data.it.halfDone)
      retry_if: has(reply.errors) && reply.errors != null && reply.errors.exists(e, e.message.startsWith('ThrottlerException'))
      fail_if: >-
        has(reply.errors) && reply.errors != null
        && reply.errors.exists(e, e.extensions.code in ['FORBIDDEN', 'UNAUTHORIZED', 'CHANNEL_NOT_FOUND'])
      error_if: has(reply.errors) && reply.errors != null && size(reply.errors) > 0 || has(reply.data.it.errorCode)
    send:
      query: |
        query($id: ID!) {
          it: order(id: $id) {
            id state totalQuantity currencyCode
            customer { id }
            shippingAddress { countryCode }
            fulfillments { state }
            modifications { note }
            payments { id state amount refunds { id state total reason } }
          }
        }
      variables: { id: "${{ args.order_id }}" }
    # Vendure takes "01" for order 1, which would be a second lock on one order.
    error_if: >-
      has(reply.errors) && reply.errors != null && size(reply.errors) > 0
      || reply.data.it == null || reply.data.it.id != args.order_id
    result:
      customer_id: "${{ reply.data.it.customer == null ? null : reply.data.it.customer.id }}"
      state: ${{ reply.data.it.state }}
      currency: ${{ reply.data.it.currencyCode }}
      country: ${{ reply.data.it.shippingAddress.countryCode }}
      items: ${{ reply.data.it.totalQuantity }}
      packed: ${{ reply.data.it.fulfillments.exists(f, f.state != 'Cancelled') }}
      changes: ${{ reply.data.it.modifications.map(m, m.note) }}
      payments: >-
        ${{ reply.data.it.payments.map(p, p.state == 'Settled', {
          'id': p.id, 'left': (p.amount - sum(p.refunds.map(r, r.state != 'Failed', r.total))) * 0.01 }) }}
      refunds: >-
        ${{ flatten(reply.data.it.payments.map(p, p.refunds)).map(r, r.state != 'Failed', {
          'id': r.id, 'state': r.state, 'amount': r.total * 0.01, 'reason': r.reason }) }}
  retry: &patiently { attempts: 4, backoff: 1s }
  input:
    order_id: &id { type: string, minLength: 1, maxLength: 64, keep: true }
  output:
    customer_id: { type: [string, "null"] }
    state: { type: string }
    currency: { type: string }
    country: { type: [string, "null"] }
    items: { type: integer }
    packed: { type: boolean }
    changes: { type: array, items: { type: string } }
    payments:
      type: array
      items: { type: object, required: [id, left], properties: { id: { type: string }, left: { type: number } } }
    refunds:
      type: array
      items:
        type: object
        required: [id, state, amount, reason]
        properties: { id: { type: string }, state: { type: string }, amount: { type: number }, reason: { type: [string, "null"] } }

order.open:
  description: Put a paid order in the state Modifying, the only one in which Vendure lets it be changed.
  effect: write
  http:
    <<: *admin-api
    send:
      query: &transition |
        mutation($id: ID!, $state: String!) {
          it: transitionOrderToState(id: $id, state: $state) {
            ... on Order { state }
            ... on OrderStateTransitionError { errorCode transitionError }
          }
        }
      variables: { id: "${{ args.order_id }}", state: Modifying }
  retry: *patiently
  input:
    order_id: *id
  probe:
    <<: &look-at-the-order
      call: order.get
      with: { order_id: "${{ args.order_id }}" }
      settle: 30s
    applied: result.state == 'Modifying'
  lock: order:${{ args.order_id }}
  requires:
    - &their-order
      call: order.get
      same: [order_id]
      as: order
      holds: result.customer_id == caller.subject
    - holds: order.state == 'PaymentSettled' && !order.packed

order.close:
  description: Put an opened order back in the state PaymentSettled.
  effect: write
  http:
    <<: *admin-api
    send:
      query: *transition
      variables: { id: "${{ args.order_id }}", state: PaymentSettled }
  retry: *patiently
  input:
    order_id: *id
  probe:
    <<: *look-at-the-order
    applied: result.state != 'Modifying'
  lock: order:${{ args.order_id }}
  requires:
    - *their-order
    - holds: order.state == 'Modifying'

order.set_address:
  description: Replace the shipping address of an opened order.
  effect: write
  http:
    <<: *admin-api
    send:
      query: |
        mutation($input: ModifyOrderInput!) {
          it: modifyOrder(input: $input) {
            ... on Order { state }
            ... on ErrorResult { errorCode message }
          }
        }
      variables:
        input:
          orderId: ${{ args.order_id }}
          dryRun: false
          note: Interlock ${{ call.key }}
          options: { freezePromotions: true, recalculateShipping: false }
          # Vendure keeps whatever is left out, such as the old flat's number.
          updateShippingAddress:
            fullName: ${{ args.address.name }}
            company: "${{ has(args.address.company) ? args.address.company : '' }}"
            streetLine1: ${{ args.address.street }}
            streetLine2: "${{ has(args.address.street2) ? args.address.street2 : '' }}"
            city: ${{ args.address.city }}
            province: "${{ has(args.address.province) ? args.address.province : '' }}"
            postalCode: ${{ args.address.postal_code }}
            countryCode: ${{ args.address.country }}
  retry: *patiently
  input:
    order_id: *id
    address:
      type: object
      sensitive: true
      required: [name, street, city, postal_code, country]
      additionalProperties: false
      properties:
        name: &line { type: string }
        company: *line
        street: *line
        street2: *line
        city: *line
        province: *line
        postal_code: *line
        country: *line
  probe:
    <<: *look-at-the-order
    applied: "'Interlock ' + call.key in result.changes"
  lock: order:${{ args.order_id }}
  requires:
    - *their-order
    - holds: order.state == 'Modifying' && !order.packed
    # Another country may mean other taxes and postage.
    - holds: args.address.country == order.country

order.cancel:
  description: Cancel every item of an order and its postage. It pays nothing back.
  effect: write
  http:
    <<: *admin-api
    send:
      # Vendure gives an OrderStateTransitionError after it has cancelled the items, and keeps that.
      query: |
        mutation($id: ID!, $reason: String) {
          it: cancelOrder(input: { orderId: $id, cancelShipping: true, reason: $reason }) {
            ... on Order { state }
            ... on ErrorResult { errorCode message }
            ... on OrderStateTransitionError { halfDone: transitionError }
          }
        }
      variables: { id: "${{ args.order_id }}", reason: "${{ args.reason }}" }
    result: { state: "${{ reply.data.it.state }}" }
  retry: *patiently
  input:
    order_id: *id
    reason: { type: string, optional: true }
  output:
    state: { type: string }
  probe:
    <<: *look-at-the-order
    applied: result.items == 0
    result: { state: "${{ result.state }}" }
  lock: order:${{ args.order_id }}
  requires:
    - *their-order
    - holds: order.state == 'PaymentSettled' && !order.packed

payment.refund:
  description: Pay back some or all of one payment.
  effect: write
  http:
    <<: *admin-api
    send:
      # Vendure gives either transition error after it has asked the payment provider for the money.
      query: |
        mutation($input: RefundOrderInput!) {
          it: refundOrder(input: $input) {
            ... on Refund { id state }
            ... on ErrorResult { errorCode message }
            ... on RefundStateTransitionError { halfDone: transitionError }
            ... on OrderStateTransitionError { halfDone: transitionError }
          }
        }
      variables:
        input:
          paymentId: ${{ args.payment_id }}
          amount: ${{ int(args.amount * 100) }}
          reason: Interlock ${{ call.key }}
          # The schema calls these optional, but the database does not.
          shipping: 0
          adjustment: 0
    error_if: >-
      has(reply.errors) && reply.errors != null && size(reply.errors) > 0
      || has(reply.data.it.errorCode) || reply.data.it.state == 'Failed'
    result: { refund_id: "${{ reply.data.it.id }}", state: "${{ reply.data.it.state }}" }
  retry: *patiently
  input:
    order_id: *id
    payment_id: *id
    amount: { type: number, exclusiveMinimum: 0, multipleOf: 0.01, keep: true }
  output:
    refund_id: { type: string, keep: true }
    state: { type: string }
  probe:
    <<: *look-at-the-order
    applied: result.refunds.exists(r, r.reason == 'Interlock ' + call.key)
    result: >-
      ${{ result.refunds.map(r, r.reason == 'Interlock ' + call.key, {'refund_id': r.id, 'state': r.state})[0] }}
  lock: order:${{ args.order_id }}
  requires:
    - *their-order
    - holds: order.payments.exists(p, p.id == args.payment_id && args.amount <= p.left)
    - holds: sum(order.refunds.map(r, r.amount)) + args.amount <= 100 || (order.items == 0 && !order.packed)
      or_approved_by: finance
    - limit: { per: "${{ order.currency }}", sum: "${{ args.amount }}", max: 5000, window: 24h, then: pause }
