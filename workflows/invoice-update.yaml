# yaml-language-server: $schema=../schemas/workflow.schema.json
name: invoice-update
version: 1.0.0
description: Change the name and tax number on an order's invoice.

input:
  order_id: { description: The order's number., type: string, pattern: "^[A-Za-z0-9-]{1,40}$", keep: true }
  invoice:
    description: What the invoice is to say.
    type: object
    sensitive: true
    additionalProperties: false
    required: [title]
    properties:
      title:
        description: The person or company that it is made out to.
        type: string
        maxLength: 120
        # A letter or digit of any script, and no control characters.
        pattern: '^\P{C}*[\p{L}\p{N}]\P{C}*$'
      tax_id: { description: Their tax number., type: string, pattern: "^[0-9A-Z][0-9A-Z-]{7,19}$" }

steps:
  - id: order
    call: order.query
    with:
      order_id: ${{ input.order_id }}
    refusal: We could not find that order.

  # Refused just as a missing order is, so that a stranger cannot tell which orders exist.
  - id: owner
    gate: steps.order.customer_id == caller.subject
    refuse_as: order

  - id: billed
    gate: steps.order.status != 'cancelled' && steps.order.refunded < steps.order.paid
    refusal: This order was cancelled or refunded, so it has no invoice to change.

  # Each change is another document that could be claimed as an expense.
  - id: reissues
    limit:
      per: ${{ input.order_id }}
      max: 3
    refusal: An invoice can be changed at most three times. Please contact after-sales support.

  # A job asks nobody. What a model proposed goes on only once the customer has seen it.
  - id: agreed
    if: caller.proposed
    confirm: {}

  - id: update
    call: order.set_invoice
    with:
      order_id: ${{ input.order_id }}
      invoice: ${{ input.invoice }}

output:
  invoice: ${{ input.invoice }}
