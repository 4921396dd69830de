order:
  effect: read
  http: { backend: shop, method: GET, path: /order }
  input: &id
    id: { type: string }
  output:
    left: { type: number }
    note: { type: string, optional: true }

pay:
  effect: write
  http: { backend: shop, method: POST, path: /pay }
  input:
    id: { type: string }
    amount: { type: number }
  lock: order:${{ args.id }}
  requires:
    - call: order
      same: [id]
      holds: args.amount <= result.left
    - holds: args.amount <= 100
      or_approved_by: finance
    - limit: { per: "${{ caller.subject }}", sum: "${{ args.amount }}", max: 500, window: 24h }

ship: &plain
  effect: write
  http: { backend: shop, method: POST, path: /ship }
  input: *id
  lock: shipping
  requires: []

recall: *plain
