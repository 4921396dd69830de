# yaml-language-server: $schema=schemas/tools.schema.json
#
# Every call the engine may make. A write's `requires` is evaluated just before it is sent,
# so a workflow with a wrong gate still cannot write.

order.query:
  description: Read one order.
  effect: read
  http: { backend: shop, method: GET, path: "/orders/{order_id}" }
  input:
    order_id: { type: string, description: "The order's number, such as o-1001." }
  output:
    customer_id: { type: string }
    status: &status { enum: [pending, shipped, completed, cancelled] }
    placed_at: { type: string, optional: true, description: When it was ordered. }
    completed_at: { type: string, optional: true, description: When it was delivered. }
    address: { type: object, sensitive: true, description: Where it is sent. }
    phone: { type: string, optional: true, sensitive: true, description: The number that the carrier calls. }
    invoice:
      description: The name and tax number on its invoice.
      type: object
      sensitive: true
      properties:
        title: { type: string }
        tax_id: { type: string }
    paid: { type: number }
    refunded: { type: number, description: What has been paid back so far. }
    lines:
      type: array
      items:
        type: object
        required: [sku, quantity, restocked]
        properties:
          sku: { type: string }
          quantity: { type: integer }
          restocked: { type: integer }

order.list:
  description: List a customer's latest orders.
  effect: read
  http: { backend: shop, method: GET, path: "/customers/{customer_id}/orders" }
  input:
    customer_id: { type: string, description: Whose orders to list. }
  output:
    orders:
      description: At most 20, newest first.
      type: array
      items:
        type: object
        required: [id, status, placed_at, paid]
        properties:
          id: { type: string, description: The order's number. }
          status: *status
          placed_at: { type: string, description: When it was ordered. }
          paid: { type: number }

coupon.query:
  description: Look up a coupon's discount and conditions by its code.
  effect: read
  http: { backend: shop, method: GET, path: "/coupons/{code}" }
  input:
    code: { type: string, maxLength: 40, description: "The code that the customer gave, in any case." }
  output:
    code: { type: string }
    description: { type: string, description: What it is for. }
    amount_off: { type: number, optional: true, description: The sum that it takes off. }
    percent_off: { type: number, optional: true, description: The percentage that it takes off. }
    minimum_spend: { type: number, description: The least that the order must come to. }
    expires_at: { type: string, description: When it ends. }
    expired: { type: boolean, description: Whether it has ended. }
    stacks: { type: boolean, description: Whether it can be used with another coupon. }

warehouse.query:
  description: Ask how far the warehouse has got with an order.
  effect: read
  http: { backend: shop, method: GET, path: "/orders/{order_id}/parcel" }
  input:
    order_id: { type: string }
  output:
    stage: { enum: [queued, held, packed] }

risk.order:
  description: Score an order before money is paid back on it.
  effect: read
  http: { backend: shop, method: POST, path: /risk }
  input:
    order_id: { type: string }
  output:
    level: { enum: [low, medium, high] }

risk.address:
  description: Score sending an order to a new address.
  effect: read
  http: { backend: shop, method: POST, path: /risk }
  input:
    order_id: { type: string }
    address: { type: object, sensitive: true }
  output:
    level: { enum: [low, medium, high] }

support.ticket:
  description: Tell the support team that a change of address waits for them.
  effect: notify
  http: { backend: shop, method: POST, path: /tickets }
  input:
    order_id: { type: string }
    status: { type: string }
    address: { type: object, sensitive: true }
    risk: { type: string }

support.transfer:
  description: Hand the conversation to a person in the support team, with a summary.
  effect: notify
  http: { backend: shop, method: POST, path: /transfers }
  input:
    customer_id: { type: string, description: Who is asking. }
    session: { type: string, description: The conversation to take over. }
    topic:
      description: What it is about.
      enum: [order, delivery, refund, invoice, coupon, complaint, other]
    request: { type: string, maxLength: 2000, sensitive: true, description: "What the customer wants, in one or two sentences." }
    order_id: { type: string, maxLength: 40, optional: true, description: "The order, if one was named." }
    tried:
      description: What was looked up or proposed so far, and what came of it.
      type: string
      maxLength: 2000
      optional: true
      sensitive: true
  output:
    ticket_id: { type: string, description: The number to give the customer. }

order.set_address:
  description: Replace an order's delivery address, and nothing else.
  effect: write
  http: { backend: shop, method: POST, path: "/orders/{order_id}/address" }
  idempotency: { header: Idempotency-Key, lifetime: 24h }
  input:
    order_id: { type: string, keep: true }
    address: { type: object, sensitive: true }
  lock: order:${{ args.order_id }}
  requires:
    - call: order.query
      same: [order_id]
      holds: >-
        result.customer_id == caller.subject
        && result.status == 'pending'
        && args.address.country == result.address.country
    - call: risk.address
      same: [order_id, address]
      holds: result.level == 'low'
      or_approved_by: support

order.set_invoice:
  description: Replace the name and tax number on an order's invoice.
  effect: write
  http: { backend: shop, method: POST, path: "/orders/{order_id}/invoice" }
  timeout: 1s
  # This route ignores idempotency keys. After a lost reply, a read tells whether it landed.
  probe:
    call: order.query
    with:
      order_id: ${{ args.order_id }}
    applied: result.invoice == args.invoice
    settle: 1s
  input:
    order_id: { type: string, keep: true }
    invoice: { type: object, sensitive: true }
  lock: order:${{ args.order_id }}
  requires:
    - call: order.query
      same: [order_id]
      holds: >-
        result.customer_id == caller.subject
        && result.status != 'cancelled'
        && result.refunded < result.paid

payment.refund:
  description: Pay back part or all of a completed order.
  effect: write
  http: { backend: shop, method: POST, path: "/orders/{order_id}/refunds" }
  idempotency: { header: Idempotency-Key, lifetime: 24h }
  input:
    order_id: { type: string, keep: true }
    amount: { type: number, exclusiveMinimum: 0, keep: true }
  output:
    refund_id: { type: string, keep: true }
  lock: order:${{ args.order_id }}
  requires:
    - call: order.query
      same: [order_id]
      as: order
      holds: >-
        result.customer_id == caller.subject
        && result.status == 'completed'
        && has(result.completed_at)
        && now - timestamp(result.completed_at) <= duration('30d')
    - holds: args.amount == round(args.amount, 2) && order.refunded + args.amount <= order.paid
    - call: risk.order
      same: [order_id]
      holds: result.level == 'low'
      or_approved_by: finance
    # Earlier refunds count, so several small ones cannot slip under the threshold.
    - holds: order.refunded + args.amount <= 200
      or_approved_by: finance

# The rest are the writes of a cancellation, each followed by the one that undoes it, if any.

warehouse.hold:
  description: Stop the warehouse from packing an order.
  effect: write
  http: { backend: shop, method: POST, path: "/orders/{order_id}/hold" }
  idempotency: { header: Idempotency-Key, lifetime: 24h }
  input:
    order_id: { type: string, keep: true }
  lock: order:${{ args.order_id }}
  requires:
    - &own-pending-order
      call: order.query
      same: [order_id]
      as: order
      holds: result.customer_id == caller.subject && result.status == 'pending'
    - call: warehouse.query
      same: [order_id]
      holds: result.stage == 'queued'

warehouse.release:
  description: Let the warehouse pack a held order.
  effect: write
  http: { backend: shop, method: POST, path: "/orders/{order_id}/release" }
  idempotency: { header: Idempotency-Key, lifetime: 24h }
  input:
    order_id: { type: string, keep: true }
  lock: order:${{ args.order_id }}
  requires:
    # Wider than `pending`: a change of status may be the very reason for the undoing.
    - &own-live-order
      call: order.query
      same: [order_id]
      as: order
      holds: result.customer_id == caller.subject && result.status != 'cancelled'
    - &parcel-held
      call: warehouse.query
      same: [order_id]
      holds: result.stage == 'held'

stock.put_back:
  description: Return the goods of one line to the shelf.
  effect: write
  http: { backend: shop, method: POST, path: "/orders/{order_id}/restock" }
  idempotency: { header: Idempotency-Key, lifetime: 24h }
  input:
    order_id: { type: string, keep: true }
    sku: { type: string, keep: true }
    quantity: { type: integer, minimum: 1, keep: true }
  lock: order:${{ args.order_id }}
  requires:
    - *own-pending-order
    - *parcel-held
    - holds: >-
        order.lines.exists(line,
          line.sku == args.sku && line.restocked + args.quantity <= line.quantity)

stock.take_back:
  description: Set restocked goods aside for their order again.
  effect: write
  http: { backend: shop, method: POST, path: "/orders/{order_id}/unstock" }
  idempotency: { header: Idempotency-Key, lifetime: 24h }
  input:
    order_id: { type: string, keep: true }
    sku: { type: string, keep: true }
    quantity: { type: integer, minimum: 1, keep: true }
  lock: order:${{ args.order_id }}
  requires:
    - *own-live-order
    - holds: order.lines.exists(line, line.sku == args.sku && args.quantity <= line.restocked)

order.cancel:
  description: Mark a held order as cancelled.
  effect: write
  http: { backend: shop, method: POST, path: "/orders/{order_id}/cancel" }
  idempotency: { header: Idempotency-Key, lifetime: 24h }
  input:
    order_id: { type: string, keep: true }
  lock: order:${{ args.order_id }}
  requires:
    - *own-pending-order
    - *parcel-held
    - call: risk.order
      same: [order_id]
      holds: result.level == 'low'
      or_approved_by: support

payment.pay_back:
  description: Pay back what is left of a cancelled order.
  effect: write
  http: { backend: shop, method: POST, path: "/orders/{order_id}/refunds" }
  idempotency: { header: Idempotency-Key, lifetime: 24h }
  input:
    order_id: { type: string, keep: true }
    amount: { type: number, exclusiveMinimum: 0, keep: true }
  lock: order:${{ args.order_id }}
  requires:
    # It shares its lock and the `refunded` total with payment.refund, so nothing is paid twice.
    - call: order.query
      same: [order_id]
      holds: >-
        result.customer_id == caller.subject
        && result.status == 'cancelled'
        && result.refunded + args.amount <= result.paid
