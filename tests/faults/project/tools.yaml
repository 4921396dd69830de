account.read:
  effect: read
  http: { backend: bank, method: GET, path: "/accounts/{account}" }
  timeout: 2m
  input:
    account: { type: string }
  output:
    paid: { type: number }

payment.find:
  effect: read
  http: { backend: bank, method: GET, path: "/payments/{reference}" }
  input:
    reference: { type: string }
  output:
    payment: { type: integer }

# The same payment three times: a lost reply is settled by a key, by a probe, or by a person.
pay.keyed:
  effect: write
  http: { backend: bank, method: POST, path: /keyed }
  idempotency: { header: Idempotency-Key, lifetime: 24h }
  timeout: 1m
  input: &input
    reference: { type: string }
    customer: { type: string }
    account: { type: string }
    amount: { type: integer }
  output: &output
    payment: { type: integer }
  lock: account:${{ args.account }}
  requires: &requires
    # Only the lock keeps this one, and only the budget the next.
    - call: account.read
      same: [account]
      holds: result.paid + args.amount <= 100
    - limit: { per: "${{ args.customer }}", sum: "${{ args.amount }}", max: 250, window: 24h }

pay.probed:
  effect: write
  http: { backend: bank, method: POST, path: /probed }
  timeout: 4s
  probe:
    call: payment.find
    with:
      reference: ${{ args.reference }}
    applied: result.payment > 0
    result:
      payment: ${{ result.payment }}
    settle: 1s
  input: *input
  output: *output
  lock: account:${{ args.account }}
  requires: *requires

pay.bare:
  effect: write
  http: { backend: bank, method: POST, path: /bare }
  timeout: 1m
  input: *input
  output: *output
  lock: account:${{ args.account }}
  requires: *requires
