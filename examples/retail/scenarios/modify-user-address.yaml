# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: modify-user-address
subject: u-1
input: &input
  user_id: u-1
  address1: 2 New Road
  address2: Flat 3
  city: Bend
  state: OR
  country: USA
  zip: "97701"
replies:
  get_user_details:
    result:
      user_id: u-1
      address: { address1: 1 Old Road, address2: "", city: Salem, state: OR, country: USA, zip: "97301" }
      payment_methods: {}
  modify_user_address: {}

cases:
  - name: A customer changes their own address
    expect: &done
      status: completed
      writes:
        - modify_user_address: *input

  - name: A missing account is not found
    replies:
      get_user_details: { status: 404 }
    expect: &not-found
      status: refused
      reason: { kind: tool, step: user, message: We could not find that account. }

  - name: Another customer's account is refused in the same words
    subject: u-2
    expect: *not-found

  - name: A write that the probe does not find is made again
    replies:
      modify_user_address: [{ error: lost }, {}]
    expect: *done

  - name: After a lost reply, the probe finds the write
    replies:
      modify_user_address: { error: lost }
      get_user_details:
        after: modify
        change: { address: { address1: 2 New Road, address2: Flat 3, city: Bend, state: OR, country: USA, zip: "97701" } }
    expect: *done
