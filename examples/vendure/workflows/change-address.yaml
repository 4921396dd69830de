# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: change-address
version: 1.0.0
description: Send a paid order that is not yet packed to another address in the same country.

input:
  order_id: { type: string, minLength: 1, maxLength: 64, keep: true }
  address:
    type: object
    sensitive: true
    required: [name, street, city, postal_code, country]
    additionalProperties: false
    properties:
      name: &line { type: string, minLength: 1, maxLength: 200 }
      company: *line
      street: *line
      street2: *line
      city: *line
      province: *line
      postal_code: *line
      country: { type: string, pattern: "^[A-Z]{2}$", description: "a code of two capitals, such as US" }

steps:
  - id: order
    call: order.get
    with:
      order_id: ${{ input.order_id }}
    refusal: We could not find that order.

  - id: owner
    gate: steps.order.customer_id == caller.subject
    refuse_as: order

  - id: unsent
    gate: steps.order.state == 'PaymentSettled' && !steps.order.packed
    refusal: The address can be changed only on a paid order that has not been packed.

  - id: same_country
    gate: input.address.country == steps.order.country
    refusal: We cannot send this order to another country.

  - id: open
    call: order.open
    with: &order
      order_id: ${{ input.order_id }}
    refusal: This order can no longer be changed.
    undo:
      call: order.close
      with: *order

  - id: change
    call: order.set_address
    with: ${{ input }}
    refusal: We could not change the address.
    commit: true

  - id: close
    call: order.close
    with: *order

output:
  address: ${{ input.address }}
