# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: issue-credit
subject: c-100
input: { amount: 5 }
replies:
  credit.issue: { result: { id: credit-1 } }

cases:
  - name: Credit is given up to the allowance
    given: { used: { allowance: 15 } }
    expect:
      status: completed
      output: { credit_id: credit-1 }
      writes:
        - credit.issue: { customer_id: c-100, amount: 5 }

  - name: A cent more is refused
    given: { used: { allowance: 15.01 } }
    expect: { status: refused, reason: { kind: limit, message: We cannot add more credit this month. } }
