order.get:
  effect: read
  function: f
  input:
    order_id: { type: string }
    detail: { enum: [short, long], default: short }
  output:
    owner: { type: string }
    status: { type: string }
    phone: { type: string }
    margin: { type: number }
order_get:
  effect: read
  function: f
order.list:
  effect: read
  function: f
  input:
    customer: { type: string }
team.tell:
  effect: notify
  function: f
  input:
    about: { type: string }
order.pay:
  effect: write
  function: f
  input:
    order_id: { type: string }
  lock: ${{ args.order_id }}
  requires: []
