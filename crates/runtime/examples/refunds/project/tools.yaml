order.query:
  effect: read
  function: query_order
  input:
    order_id: { type: string }
  output:
    customer_id: { type: string }
    refundable: { type: number }

payment.refund:
  effect: write
  function: refund
  # The function drops a repeat with the same key, so the engine may call it again.
  idempotency: { lifetime: 24h }
  input:
    order_id: { type: string }
    amount: { type: number, exclusiveMinimum: 0 }
  lock: order:${{ args.order_id }}
  requires:
    - call: order.query
      same: [order_id]
      holds: result.customer_id == caller.subject && args.amount <= result.refundable
    - holds: args.amount <= 100
      or_approved_by: finance
