
# Added to the shipped tools. These have no idempotency key, so an error leaves them in doubt.

voucher.issue:
  description: Give a customer a voucher.
  effect: write
  http: { backend: vouchers, method: POST, path: /issue }
  input:
    customer: { type: string }
    amount: { type: number }
  output:
    code: { type: string }
  lock: voucher:${{ args.customer }}
  requires: []

voucher.post:
  description: Put a voucher in the post.
  effect: write
  http: { backend: vouchers, method: POST, path: /post }
  input:
    code: { type: string }
  lock: letter:${{ args.code }}
  requires: []
