# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: issue-credit
version: 1.0.0
description: Give the customer store credit, by itself or as part of a cancellation.

input:
  amount: { type: number, exclusiveMinimum: 0, maximum: 20, multipleOf: 0.01, keep: true }

steps:
  # One budget, whether this workflow runs by itself or as a child.
  - id: allowance
    limit:
      per: ${{ caller.subject }}
      sum: ${{ input.amount }}
      max: 20
      window: 30d
    refusal: We cannot add more credit this month.

  - id: grant
    call: credit.issue
    with:
      customer_id: ${{ caller.subject }}
      amount: ${{ input.amount }}

output:
  credit_id: ${{ steps.grant.id }}
