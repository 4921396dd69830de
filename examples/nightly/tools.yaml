order.query:
  description: Read one order.
  effect: read
  http: { backend: shop, method: GET, path: "/orders/{order_id}" }
  input:
    order_id: { type: string }
  output:
    customer_id: { type: string }
    zip: { type: string, sensitive: true }
    currency: { type: string }
    paid: { type: number }
    refunded: { type: number }

payment.refund:
  description: Pay back part or all of an order.
  effect: write
  http: { backend: shop, method: POST, path: "/orders/{order_id}/refunds" }
  idempotency: { header: Idempotency-Key, lifetime: 24h }
  input:
    order_id: { type: string, keep: true }
    amount: { type: number, exclusiveMinimum: 0, multipleOf: 0.01, keep: true }
    currency: { type: string, keep: true }
    reason: { type: string }
  output:
    refund_id: { type: string, keep: true }
  lock: order:${{ args.order_id }}
  requires:
    - call: order.query
      same: [order_id]
      as: order
      holds: >-
        result.customer_id == caller.subject
        && result.currency == args.currency
        && result.refunded + args.amount <= result.paid
    - holds: order.refunded + args.amount <= 200
      or_approved_by: finance
