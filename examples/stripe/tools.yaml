# yaml-language-server: $schema=../../schemas/tools.schema.json
#
# Amounts are whole numbers of the currency's smallest unit: 1250 is $12.50, or ¥1,250.

payment.get:
  description: Read a PaymentIntent.
  effect: read
  http: { backend: stripe, method: GET, path: "/v1/payment_intents/{payment_id}" }
  input:
    payment_id: { type: string }
  output:
    customer: { type: [string, "null"], description: Null for a guest. }
    status: { type: string }
    amount_received: { type: integer }
    currency: { type: string }

refund.list:
  description: List all of a payment's refunds.
  effect: read
  http:
    backend: stripe
    method: GET
    path: /v1/refunds
    send:
      payment_intent: ${{ args.payment_id }}
      limit: 100
    # Part of the list proves neither how much is left nor that a refund is missing.
    error_if: reply.has_more
    result:
      refunds: >-
        ${{ reply.data.map(r, {
          'id': r.id, 'amount': r.amount, 'status': r.status,
          'key': r.metadata != null && has(r.metadata.interlock_key) ? r.metadata.interlock_key : ''
        }) }}
  input:
    payment_id: { type: string }
  output:
    refunds:
      type: array
      items:
        type: object
        required: [id, amount, status, key]
        properties:
          id: { type: string }
          amount: { type: integer }
          status: &status { enum: [pending, requires_action, succeeded, failed, canceled] }
          key: { type: string, description: "The key of the write that made it, or empty." }

refund.get:
  description: Read one refund.
  effect: read
  http:
    backend: stripe
    method: GET
    path: /v1/refunds/{refund_id}
    result:
      payment_id: ${{ reply.payment_intent }}
      amount: ${{ reply.amount }}
      currency: ${{ reply.currency }}
      status: ${{ reply.status }}
      failure_reason: "${{ has(reply.failure_reason) ? reply.failure_reason : null }}"
  input:
    refund_id: { type: string }
  output:
    payment_id: { type: string }
    amount: { type: integer }
    currency: { type: string }
    status: *status
    failure_reason: { type: [string, "null"] }

refund.create:
  description: Pay back part or all of a payment. The refund that it makes may be pending, or have failed.
  effect: write
  http:
    backend: stripe
    method: POST
    path: /v1/refunds
    body: form
    send:
      payment_intent: ${{ args.payment_id }}
      amount: ${{ args.amount }}
      reason: requested_by_customer
      metadata:
        interlock_key: ${{ call.key }}
        interlock_customer: ${{ args.customer }}
    result:
      refund_id: ${{ reply.id }}
  timeout: 30s
  idempotency: { header: Idempotency-Key, lifetime: 24h }
  # Stripe replays a 500 for as long as it keeps the key, so a resend cannot tell what happened.
  # The key in the metadata tells this write's refund from others of the same amount.
  probe:
    call: refund.list
    with:
      payment_id: ${{ args.payment_id }}
    applied: result.refunds.exists(r, r.key == call.key)
    result:
      refund_id: ${{ result.refunds.filter(r, r.key == call.key)[0].id }}
    # Stripe may complete a request some time after it has answered 500.
    settle: 12h
  input:
    payment_id: { type: string, keep: true }
    customer: { type: string }
    amount: { type: integer, minimum: 1, keep: true }
  output:
    refund_id: { type: string, keep: true }
  lock: payment:${{ args.payment_id }}
  requires:
    - call: payment.get
      same: [payment_id]
      as: payment
      holds: result.customer == caller.subject && args.customer == caller.subject && result.status == 'succeeded'
    - call: refund.list
      same: [payment_id]
      as: earlier
      holds: >-
        args.amount + sum(result.refunds.map(r, !(r.status in ['failed', 'canceled']), r.amount))
        <= payment.amount_received
    # Earlier refunds count, so several small ones cannot slip under the threshold.
    - holds: >-
        payment.currency == 'usd'
        && args.amount + sum(earlier.refunds.map(r, !(r.status in ['failed', 'canceled']), r.amount)) <= 20000
      or_approved_by: finance

ticket.open:
  description: Tell the support team of a refund that did not reach its customer.
  effect: notify
  http: { backend: helpdesk, method: POST, path: /tickets }
  input:
    customer: { type: string }
    refund_id: { type: string }
    amount: { type: integer }
    currency: { type: string }
    task: { enum: [pay_another_way, answer_the_dispute] }
