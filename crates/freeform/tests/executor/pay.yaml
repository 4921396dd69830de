name: pay
version: 1.0.0
input:
  order_id: { type: string, pattern: "^o-[0-9]+$" }
  amount: { type: number, exclusiveMinimum: 0, optional: true }
  to:
    type: object
    required: [name, country]
    properties:
      name: { type: string, pattern: '^\P{C}+$' }
      country: { type: string, pattern: "^[A-Z]{2}$" }
steps:
  - { id: pay, call: order.pay, with: { order_id: "${{ input.order_id }}" } }
