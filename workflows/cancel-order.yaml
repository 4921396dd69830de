# yaml-language-server: $schema=../schemas/workflow.schema.json
name: cancel-order
version: 1.0.0
description: Cancel an order that is not yet packed, restock its goods and pay it back.

input:
  order_id: { description: The order's number., type: string, pattern: "^[A-Za-z0-9-]{1,40}$", keep: true }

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

  - id: unshipped
    gate: steps.order.status == 'pending'
    refusal: This order is already ${{ steps.order.status }}. Please contact after-sales support.

  # Two reads with the same parent run in parallel.
  - id: parcel
    needs: [unshipped]
    call: warehouse.query
    with:
      order_id: ${{ input.order_id }}

  - id: risk
    needs: [unshipped]
    call: risk.order
    with:
      order_id: ${{ input.order_id }}

  - id: unpacked
    needs: [parcel, risk]
    gate: steps.parcel.stage == 'queued'
    refusal: The warehouse has already ${{ steps.parcel.stage }} this order. Please contact after-sales support.

  # Whatever was refunded before is not paid again.
  - id: owed
    let: steps.order.paid - steps.order.refunded

  # A job asks nobody. What a model proposed goes on only once the customer has seen it.
  - id: agreed
    if: caller.proposed
    confirm:
      show:
        to_pay_back: ${{ steps.owed }}

  - id: review
    if: steps.risk.level != 'low'
    approval:
      role: support
      expires: 24h
      show:
        to_pay_back: ${{ steps.owed }}
        risk: ${{ steps.risk.level }}
    refusal: We could not approve this cancellation.

  - id: hold
    call: warehouse.hold
    with:
      order_id: ${{ input.order_id }}
    undo:
      call: warehouse.release
      with:
        order_id: ${{ input.order_id }}

  - id: restock
    for_each: steps.order.lines
    max: 100
    call: stock.put_back
    with: &line
      order_id: ${{ input.order_id }}
      sku: ${{ item.sku }}
      quantity: ${{ item.quantity }}
    undo:
      call: stock.take_back
      with: *line

  # Nothing is undone from here on: a cancelled order must not go back to the packers.
  - id: cancel
    call: order.cancel
    with:
      order_id: ${{ input.order_id }}
    commit: true

  # Money goes last, because it cannot be called back.
  - id: pay_back
    if: steps.owed > 0
    call: payment.pay_back
    with:
      order_id: ${{ input.order_id }}
      amount: ${{ steps.owed }}

output:
  paid_back: ${{ steps.owed }}
