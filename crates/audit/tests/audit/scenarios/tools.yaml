order:
  effect: read
  http: { backend: shop, method: GET, path: "/orders/{id}" }
  input: { id: { type: string } }
  output:
    owner: { type: string }
    left: { type: number }
    phone: { type: string, optional: true, sensitive: true }
    country: { type: string, optional: true, sensitive: true }
risk:
  effect: read
  http: { backend: shop, method: GET, path: "/risk/{id}" }
  input: { id: { type: string } }
  output: { level: { enum: [low, high] } }
payments:
  effect: read
  http: { backend: shop, method: GET, path: /payments }
  input: { id: { type: string } }
  output: { keys: { type: array, items: { type: string } } }
page:
  effect: notify
  http: { backend: shop, method: POST, path: /pages }
  input: { text: { type: string } }
take:
  effect: write
  http: { backend: shop, method: POST, path: /take }
  idempotency: { header: Key, lifetime: 24h }
  input: { sku: { type: string } }
  lock: stock
  requires:
    - limit: { per: all, max: 100 }
    - limit: { per: "${{ caller.subject }}", max: 10, window: 1h, then: pause }
give:
  effect: write
  http: { backend: shop, method: POST, path: /give }
  input: { sku: { type: string } }
  lock: stock
  requires: []
pay:
  effect: write
  http: { backend: shop, method: POST, path: /pay }
  input: { id: { type: string }, amount: { type: number }, note: { type: string, default: none } }
  lock: order:${{ args.id }}
  probe:
    call: payments
    with: { id: "${{ args.id }}" }
    applied: call.key in result.keys
    settle: 1s
  requires:
    - call: order
      same: [id]
      holds: args.amount <= result.left
