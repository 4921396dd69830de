name: refund
version: 1.0.0
description: Pay back one row of the night's spreadsheet.

# Each field is a column. What a schema can say is checked for every row before any is paid.
input:
  order_id: { type: string, pattern: "^[0-9]{8}$", description: "eight digits, with the zeros in front", keep: true }
  amount: { type: number, exclusiveMinimum: 0, multipleOf: 0.01, keep: true }
  currency: { enum: [USD, EUR], keep: true }
  zip: { type: string, pattern: "^[0-9]{5}$", description: "five digits, with the zeros in front", sensitive: true }
  reason: { type: string, maxLength: 200, default: goodwill }

steps:
  - id: order
    call: order.query
    with:
      order_id: ${{ input.order_id }}
    refusal: There is no such order.

  # A mistyped order id is usually somebody else's order.
  - id: theirs
    gate: steps.order.customer_id == caller.subject && steps.order.zip == input.zip
    refusal: The customer or the ZIP code is not this order's.

  - id: same_currency
    gate: steps.order.currency == input.currency
    refusal: The order was paid in ${{ steps.order.currency }}.

  - id: covered
    gate: steps.order.refunded + input.amount <= steps.order.paid
    refusal: At most ${{ steps.order.paid - steps.order.refunded }} can still be refunded.

  - id: review
    if: steps.order.refunded + input.amount > 200
    approval:
      role: finance
      expires: 72h
      show:
        paid: ${{ steps.order.paid }}
        already_refunded: ${{ steps.order.refunded }}

  - id: pay
    call: payment.refund
    with:
      order_id: ${{ input.order_id }}
      amount: ${{ input.amount }}
      currency: ${{ input.currency }}
      reason: ${{ input.reason }}

output:
  refund_id: ${{ steps.pay.refund_id }}
  amount: ${{ input.amount }}
  currency: ${{ input.currency }}
