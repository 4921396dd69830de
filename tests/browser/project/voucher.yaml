name: voucher
version: 1.0.0
description: Give a customer a voucher, and post it.

input:
  amount: { type: number, exclusiveMinimum: 0 }

steps:
  - id: review
    if: input.amount > 100
    approval: { role: finance, count: 2, expires: 45m }

  - id: issue
    call: voucher.issue
    with:
      customer: ${{ caller.subject }}
      amount: ${{ input.amount }}

  - id: post
    call: voucher.post
    with:
      code: ${{ steps.issue.code }}

output:
  code: ${{ steps.issue.code }}
