name: keyed
version: 1.0.0
input:
  reference: { type: string }
  account: { type: string }
  amount: { type: integer }
  # Fills a segment of the journal.
  padding: { type: string, optional: true }
steps:
  - id: account
    call: account.read
    with:
      account: ${{ input.account }}
  - id: covered
    gate: steps.account.paid + input.amount <= 100
  - id: pay
    call: pay.keyed
    with:
      reference: ${{ input.reference }}
      customer: ${{ caller.subject }}
      account: ${{ input.account }}
      amount: ${{ input.amount }}
output:
  payment: ${{ steps.pay.payment }}
