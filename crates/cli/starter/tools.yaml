# yaml-language-server: $schema=schemas/tools.schema.json
#
# Every call the engine may make. For your own API, change each `http` line: `{order_id}` takes
# that argument, and the other arguments become the query of a GET or the JSON body of a POST.

order.query:
  description: Read one order.
  effect: read
  http: { backend: shop, method: GET, path: "/orders/{order_id}" }
  input:
    order_id: { type: string }
  # The fields of the reply that expressions may name.
  output:
    customer_id: { type: string }
    status: { type: string }
    paid: { type: number }
    refunded: { type: number }
    # What is `sensitive` is masked in logs, lists and callbacks.
    address: { type: object, optional: true, sensitive: true }

payment.refund:
  description: Pay back part or all of an order.
  effect: write
  http: { backend: shop, method: POST, path: "/orders/{order_id}/refunds" }
  # Keep this only if your API drops a repeat that has the same key. Without it, a write whose
  # reply is lost is never sent again, and waits for a person.
  idempotency: { header: Idempotency-Key, lifetime: 24h }
  # What has `keep` stays, for the books, when `interlock audit erase` removes a customer's data.
  input:
    order_id: { type: string, keep: true }
    amount: { type: number, exclusiveMinimum: 0, keep: true }
  output:
    refund_id: { type: string, keep: true }
  # Runs on one order take turns.
  lock: order:${{ args.order_id }}
  # Evaluated just before each write. No workflow can waive it.
  requires:
    - call: order.query
      same: [order_id]
      as: order
      holds: >-
        result.customer_id == caller.subject
        && result.status == 'completed'
        && result.refunded + args.amount <= result.paid
    - holds: args.amount == round(args.amount, 2)
    - holds: order.refunded + args.amount <= 200
      or_approved_by: finance
