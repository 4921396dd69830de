name: hurried
version: 1.0.0
input:
  reference: { type: string }
  account: { type: string }
  amount: { type: integer }
steps:
  - id: account
    call: account.read
    with:
      account: ${{ input.account }}
  - id: covered
    gate: steps.account.paid + input.amount <= 100
  - id: review
    approval: { role: finance, expires: 2s }
  - id: pay
    call: pay.bare
    with:
      reference: ${{ input.reference }}
      customer: ${{ caller.subject }}
      account: ${{ input.account }}
      amount: ${{ input.amount }}
output:
  payment: ${{ steps.pay.payment }}
