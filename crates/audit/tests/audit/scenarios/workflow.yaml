name: swap
version: 1.0.0
excludes: [swap]
input:
  id: { type: string }
  amount: { type: number }
  skus: { type: array, items: { type: string }, default: [] }
  name: { type: string, default: nobody, sensitive: true }
steps:
  - { id: order, call: order, with: { id: "${{ input.id }}" }, refusal: Not found. }
  - { id: risk, needs: [], call: risk, with: { id: "${{ input.id }}" } }
  - id: owner
    needs: [order, risk]
    gate: steps.order.owner == caller.subject
    refuse_as: order
  - id: home
    gate: "!has(steps.order.country) || steps.order.country == 'Norway'"
    refusal: Sorry, ${{ input.name }}.
  - id: daily
    limit: { per: "${{ caller.subject }}", sum: "${{ input.amount }}", max: 1000, window: 24h }
  - id: agreed
    if: caller.proposed
    confirm: { show: { left: "${{ steps.order.left }}" } }
  - id: tell
    if: steps.risk.level == 'high'
    call: page
    with: { text: "Call ${{ input.name }} on ${{ has(steps.order.phone) ? steps.order.phone : '' }}" }
  - id: review
    if: steps.risk.level == 'high'
    approval:
      role: finance
      count: 2
      expires: 4h
      remind: 1h
      escalate: { role: chief, after: 2h }
      show: { left: "${{ steps.order.left }}" }
  - id: take
    for_each: input.skus
    max: 20
    call: take
    with: { sku: "${{ item }}" }
    undo: { call: give, with: { sku: "${{ item }}" } }
  - { id: pay, call: pay, with: { id: "${{ input.id }}", amount: "${{ input.amount }}" } }
output:
  amount: ${{ input.amount }}
  at: "${{ caller.tier == 'timed' ? string(now) : '' }}"
