voucher.issue:
  description: Give a voucher for a parcel.
  effect: write
  http: { backend: depot, method: PUT, path: "/parcels/{parcel}/voucher?notify=0" }
  input:
    parcel: &text { type: string }
    worth: { type: number }
  output:
    code: *text
  timeout: 4s
  retry: { attempts: 5, backoff: 1s }
  idempotency: { header: Request-Key, lifetime: 2d }
  probe:
    call: parcel.get
    with:
      parcel: ${{ args.parcel }}
    applied: result.voucher_key == call.key
    settle: 30s
    result:
      code: ${{ result.voucher_key }}
  lock:
    - parcel:${{ args.parcel }}
    - customer:${{ caller.subject }}
  visible_after: 500ms
  requires:
    - call: parcel.get
      same: [parcel]
      as: sent
      holds: result.owner == caller.subject
    - holds: args.worth <= sent.worth
      or_approved_by: { role: lead, count: 2, escalate_to: head }
    - limit:
        per: all
        sum: ${{ args.worth }}
        max: 5000
        window: 7d
        then: pause

voucher.void:
  effect: write
  http: { backend: depot, method: DELETE, path: "/vouchers/{code}" }
  input:
    code: *text
  lock: voucher:${{ args.code }}
  requires: []

account.close:
  effect: write
  http: { backend: depot, method: POST, path: /closures }
  lock: customer:${{ caller.subject }}
  requires:
    - approved_by: { role: lead, escalate_to: head }

parcel.get:
  effect: read
  http: { backend: depot, method: GET, path: "/parcels/{parcel}" }
  input:
    parcel: *text
  output:
    owner: *text
    voucher_key: *text
    worth: { type: number }

points.add:
  effect: write
  function: add_points
  idempotency: { lifetime: 1h }
  lock: customer:${{ caller.subject }}
  requires: []

mail.send:
  effect: notify
  http: { backend: depot, method: POST, path: /mail }
  input:
    body: { <<: *text, default: "" }
