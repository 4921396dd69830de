# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: stop-warehouse
version: 1.0.0
description: Hold an order that is not yet packed. The parent reads whose order it is.
child_only: true

input:
  order_id: { type: string }

steps:
  - id: parcel
    call: parcel.get
    with:
      order_id: ${{ input.order_id }}

  - id: unpacked
    gate: steps.parcel.stage == 'queued'
    refusal: The warehouse has already ${{ steps.parcel.stage }} this order.

  - id: hold
    call: parcel.hold
    with:
      order_id: ${{ input.order_id }}
    undo:
      call: parcel.release
      with:
        order_id: ${{ input.order_id }}
