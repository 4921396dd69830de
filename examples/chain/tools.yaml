# yaml-language-server: $schema=../../schemas/tools.schema.json

order.get:
  description: Read an order's customer and lines.
  effect: read
  http: { backend: shop, method: GET, path: "/orders/{order_id}" }
  input:
    order_id: { type: string }
  output:
    customer_id: { type: string }
    lines:
      type: array
      items:
        type: object
        required: [sku, quantity]
        properties:
          sku: { type: string }
          quantity: { type: integer, minimum: 1 }

parcel.get:
  description: Ask how far the warehouse has got with an order.
  effect: read
  http: { backend: warehouse, method: GET, path: "/parcels/{order_id}" }
  input:
    order_id: { type: string }
  output:
    stage: { enum: [queued, held, packed] }

payment.get:
  description: Read what was paid for an order, and what has been paid back.
  effect: read
  http: { backend: payments, method: GET, path: "/orders/{order_id}" }
  input:
    order_id: { type: string }
  output:
    paid: { type: number }
    refunded: { type: number }

parcel.hold:
  description: Stop the warehouse from packing an order.
  effect: write
  http: { backend: warehouse, method: POST, path: /hold }
  idempotency: &keyed { header: Idempotency-Key, lifetime: 24h }
  input:
    order_id: { type: string, keep: true }
  lock: order:${{ args.order_id }}
  requires:
    - &own-order
      call: order.get
      same: [order_id]
      as: order
      holds: result.customer_id == caller.subject
    - call: parcel.get
      same: [order_id]
      holds: result.stage == 'queued'

parcel.release:
  description: Let the warehouse go on with an order.
  effect: write
  http: { backend: warehouse, method: POST, path: /release }
  idempotency: *keyed
  input:
    order_id: { type: string, keep: true }
  lock: order:${{ args.order_id }}
  requires:
    - &held
      call: parcel.get
      same: [order_id]
      holds: result.stage == 'held'

payment.refund:
  description: Pay back an order that the warehouse is holding.
  effect: write
  http: { backend: payments, method: POST, path: /refund }
  idempotency: *keyed
  input:
    order_id: { type: string, keep: true }
    amount: { type: number, exclusiveMinimum: 0, keep: true }
  output:
    id: { type: string, keep: true }
  lock: order:${{ args.order_id }}
  requires:
    - *own-order
    - *held
    - call: payment.get
      same: [order_id]
      holds: result.refunded + args.amount <= result.paid
    - holds: args.amount <= 200
      or_approved_by: finance

stock.put_back:
  description: Return one line of a held order to stock.
  effect: write
  http: { backend: warehouse, method: POST, path: /restock }
  idempotency: *keyed
  input:
    order_id: { type: string, keep: true }
    sku: { type: string, keep: true }
    quantity: { type: integer, minimum: 1, keep: true }
  lock: order:${{ args.order_id }}
  requires:
    - *own-order
    - *held
    - holds: order.lines.exists(line, line.sku == args.sku && line.quantity == args.quantity)

credit.issue:
  description: Add to a customer's store credit.
  effect: write
  http: { backend: wallet, method: POST, path: /credit }
  idempotency: *keyed
  input:
    customer_id: { type: string }
    amount: { type: number, exclusiveMinimum: 0, keep: true }
  output:
    id: { type: string, keep: true }
  lock: wallet:${{ args.customer_id }}
  requires:
    - holds: args.customer_id == caller.subject && args.amount <= 20
