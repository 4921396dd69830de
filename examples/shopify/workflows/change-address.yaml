# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: change-address
version: 1.0.0
description: Send an order that is not yet fulfilled to another address in the same country.

input:
  order_id:
    description: An order's id, such as gid://shopify/Order/5001.
    type: string
    pattern: "^gid://shopify/Order/[1-9][0-9]{0,19}$"
    keep: true
  address:
    type: object
    sensitive: true
    required: [firstName, lastName, company, address1, address2, city, provinceCode, zip, countryCode, phone]
    additionalProperties: false
    properties:
      firstName: &optional-line { type: [string, "null"], minLength: 1, maxLength: 200 }
      lastName: &line { type: string, minLength: 1, maxLength: 200 }
      company: *optional-line
      address1: *line
      address2: *optional-line
      city: *line
      provinceCode: *optional-line
      zip: *optional-line
      countryCode: { type: string, pattern: "^[A-Z]{2}$", description: "a code of two capitals, such as US" }
      phone: *optional-line

steps:
  - id: owner
    call: order.owner
    with: &order
      order_id: ${{ input.order_id }}

  - id: theirs
    gate: steps.owner.customer_id == caller.subject
    refusal: We could not find that order.

  - id: order
    call: order.get
    with: *order

  - id: unsent
    gate: steps.order.unsent && !steps.order.cancelled && steps.order.address != null
    refusal: The address can be changed only on an order that is waiting to be sent.

  - id: same_country
    gate: input.address.countryCode == steps.order.address.countryCode
    refusal: We cannot send this order to another country.

  - id: change
    call: order.set_address
    with: ${{ input }}
    refusal: We could not change the address.

output:
  address: ${{ input.address }}
