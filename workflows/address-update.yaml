# yaml-language-server: $schema=../schemas/workflow.schema.json
name: address-update
version: 1.0.0
description: Change the delivery address of an order that has not shipped.
excludes: [cancel-order]

input:
  order_id: { description: The order's number., type: string, pattern: "^[A-Za-z0-9-]{1,40}$", keep: true }
  address:
    description: The whole new address.
    type: object
    sensitive: true
    additionalProperties: false
    required: [recipient, street, city, region, postal_code, country]
    properties:
      recipient:
        description: Who receives the parcel.
        type: string
        maxLength: 120
        # A letter or digit of any script, and no control characters.
        pattern: &text '^\P{C}*[\p{L}\p{N}]\P{C}*$'
      street: { description: The street and house number., type: string, maxLength: 120, pattern: *text }
      city: { description: The city or town., type: string, maxLength: 120, pattern: *text }
      region: { description: The state or province., type: string, maxLength: 120, pattern: *text }
      postal_code: { description: The postal or ZIP code., type: string, maxLength: 10 }
      country: { description: "Two capital letters, such as US or CN.", type: string, pattern: "^[A-Z]{2}$" }

steps:
  - id: order
    call: order.query
    with:
      order_id: ${{ input.order_id }}
    refusal: We could not find that order.

  # Refused just as a missing order is, so that a stranger cannot tell which orders exist.
  - id: owner
    gate: steps.order.customer_id == caller.subject
    refuse_as: order

  - id: unshipped
    gate: steps.order.status == 'pending'
    refusal: This order is already ${{ steps.order.status }}. Please contact after-sales support.

  - id: same_country
    gate: input.address.country == steps.order.address.country
    refusal: The new address must be in the same country as the old one.

  - id: postal_code
    gate: >-
      input.address.country == 'US' && input.address.postal_code.matches('^[0-9]{5}(-[0-9]{4})?$')
      || input.address.country == 'CN' && input.address.postal_code.matches('^[0-9]{6}$')
      || input.address.country == 'JP' && input.address.postal_code.matches('^[0-9]{3}-?[0-9]{4}$')
    refusal: That is not a postal code we can deliver to in ${{ input.address.country }}.

  - id: twice
    limit:
      per: ${{ caller.session }}
      max: 2
    refusal: An address can be changed at most twice in one conversation.

  # A job asks nobody. What a model proposed goes on only once the customer has seen it.
  - id: agreed
    if: caller.proposed
    confirm:
      show:
        old_address: ${{ steps.order.address }}

  - id: risk
    call: risk.address
    with:
      order_id: ${{ input.order_id }}
      address: ${{ input.address }}

  - id: ticket
    if: steps.risk.level != 'low'
    call: support.ticket
    with:
      order_id: ${{ input.order_id }}
      status: ${{ steps.order.status }}
      address: ${{ input.address }}
      risk: ${{ steps.risk.level }}

  - id: review
    if: steps.risk.level != 'low'
    approval:
      role: support
      expires: 24h
      show:
        order_id: ${{ input.order_id }}
        status: ${{ steps.order.status }}
        old_address: ${{ steps.order.address }}
        new_address: ${{ input.address }}
        risk: ${{ steps.risk.level }}
    refusal: We could not approve this change of address.

  - id: update
    call: order.set_address
    with:
      order_id: ${{ input.order_id }}
      address: ${{ input.address }}

output:
  address: ${{ input.address }}
