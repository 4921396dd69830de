order.query:
  effect: read
  http: { backend: stub, method: GET, path: "/order/{order_id}" }
  input:
    order_id: { type: string }
  output:
    customer_id: { type: string }
    status: { type: string }

risk.query:
  effect: read
  http: { backend: stub, method: GET, path: "/risk/{order_id}" }
  input:
    order_id: { type: string }
  output:
    level: { type: string }

order.set_address:
  effect: write
  http: { backend: stub, method: POST, path: "/address/{order_id}" }
  idempotency: { header: Idempotency-Key, lifetime: 24h }
  input:
    order_id: { type: string }
    address: { type: string }
  lock: order:${{ args.order_id }}
  requires:
    - call: order.query
      same: [order_id]
      holds: result.customer_id == caller.subject && result.status == 'pending'
    - call: risk.query
      same: [order_id]
      holds: result.level == 'low'
      or_approved_by: support

customer.tell:
  effect: notify
  http: { backend: stub, method: POST, path: "/message/{order_id}" }
  input:
    order_id: { type: string }
    text: { type: string }
