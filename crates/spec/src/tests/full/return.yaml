name: return
version: 2.1.0-beta.1
description: Give vouchers for lost parcels, and perhaps close the account.
excludes: [return]
input:
  parcels: { type: array, items: { type: string } }
  leaving: { type: boolean, default: false }
steps:
  - id: found
    call: parcel.get
    for_each: input.parcels
    max: 5
    with:
      parcel: ${{ item }}
    refusal: No such parcel.
  - id: mine
    gate: steps.found.all(p, p.owner == caller.subject)
  - id: deadline
    needs: []
    let: now + duration('48h')
  - id: monthly
    needs: [mine, deadline]
    limit:
      per: ${{ caller.subject }}
      max: 3
      window: 30d
  - id: review
    approval:
      role: lead
      count: 2
      expires: 3d
      remind: 4h
      escalate: { role: head, after: 1d }
      show:
        parcels: ${{ steps.found }}
  - id: vouchers
    call: voucher.issue
    for_each: input.parcels
    max: 5
    with:
      parcel: ${{ item }}
      worth: 12.50
    undo:
      call: voucher.void
      with:
        code: ${{ result.code }}
  - id: close
    if: input.leaving && now < steps.deadline
    call: account.close
    commit: true
  - id: end
    call: mail.send
output:
  closed: ${{ has(steps.close) }}
