order:
  effect: read
  http: { backend: shop, method: GET, path: /order }
  input: &id
    id: { type: string }
  output:
    owner: { type: string }
    left: { type: number }

risk:
  effect: read
  http: { backend: shop, method: GET, path: /risk }
  input: *id
  output:
    level: { type: string }

tell:
  effect: notify
  http: { backend: shop, method: POST, path: /tell }
  input: *id

pay:
  effect: write
  http: { backend: shop, method: POST, path: /pay }
  idempotency: { header: Idempotency-Key, lifetime: 1h }
  input:
    id: { type: string }
    amount: { type: number }
    currency: { type: string, optional: true }
  output:
    receipt: { type: string }
  lock: order:${{ args.id }}
  requires:
    - { call: order, same: [id], holds: result.owner == caller.subject }
    - holds: args.amount <= 900
    - limit: { per: all, sum: "${{ args.amount }}", max: 9000, window: 24h }

keep:
  effect: write
  http: { backend: shop, method: POST, path: /keep }
  idempotency: { header: Idempotency-Key, lifetime: 1h }
  input: *id
  lock: order:${{ args.id }}
  requires: []

unkeyed:
  effect: write
  http: { backend: shop, method: POST, path: /unkeyed }
  input: *id
  lock: order:${{ args.id }}
  requires: []

probed:
  effect: write
  http: { backend: shop, method: POST, path: /probed }
  timeout: 2s
  probe:
    call: order
    with: { id: "${{ args.id }}" }
    applied: result.left == 0
    settle: 5s
  input: *id
  lock: order:${{ args.id }}
  requires: []

reverse:
  effect: write
  http: { backend: shop, method: POST, path: /reverse }
  idempotency: { header: Idempotency-Key, lifetime: 1h }
  input: *id
  lock: order:${{ caller.subject }}
  requires:
    - { call: order, same: [], holds: result.owner == caller.subject }
