name: change-address
version: 1.0.0
input:
  order_id: { type: string }
  address: { type: string }
steps:
  - id: order
    call: order.query
    with:
      order_id: ${{ input.order_id }}
  - id: open
    gate: steps.order.customer_id == caller.subject && steps.order.status == 'pending'
    refusal: This order cannot be changed.
  - id: risk
    call: risk.query
    with:
      order_id: ${{ input.order_id }}
  - id: review
    if: steps.risk.level != 'low'
    # Long enough for a store that is kept to be measured again.
    approval: { role: support, expires: 30d }
  - id: change
    call: order.set_address
    with: ${{ input }}
  - id: tell
    call: customer.tell
    with:
      order_id: ${{ input.order_id }}
      text: Your order now goes to ${{ input.address }}.
output:
  order_id: ${{ input.order_id }}
