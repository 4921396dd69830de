# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: refund
version: 1.0.0
description: Refund a Stripe payment, and wait until the refund has succeeded.

input:
  payment_id: { description: The PaymentIntent's id., type: string, pattern: "^pi_[A-Za-z0-9_]{1,250}$", keep: true }
  amount: { description: "In the currency's smallest unit, such as cents.", type: integer, minimum: 1, keep: true }

steps:
  - id: payment
    call: payment.get
    with:
      payment_id: ${{ input.payment_id }}
    refusal: We could not find that payment.

  - id: owner
    gate: steps.payment.customer == caller.subject
    refuse_as: payment

  - id: collected
    gate: steps.payment.status == 'succeeded'
    refusal: That payment has not been collected, so there is nothing to refund.

  - id: earlier
    call: refund.list
    with:
      payment_id: ${{ input.payment_id }}
    refusal: We cannot refund that payment automatically. Please contact support.

  # A refund that is still on its way counts as paid.
  - id: refunded
    let: sum(steps.earlier.refunds.map(r, !(r.status in ['failed', 'canceled']), r.amount))

  - id: covered
    gate: steps.refunded + input.amount <= steps.payment.amount_received
    refusal: That is more than is left of the payment.

  # The threshold is $200. It means nothing in another currency, so there a person always decides.
  - id: review
    if: steps.payment.currency != 'usd' || steps.refunded + input.amount > 20000
    approval:
      role: finance
      show:
        currency: ${{ steps.payment.currency }}
        paid: ${{ steps.payment.amount_received }}
        refunded: ${{ steps.refunded }}
    refusal: We could not approve this refund.

  - id: pay
    call: refund.create
    with:
      payment_id: ${{ input.payment_id }}
      customer: ${{ caller.subject }}
      amount: ${{ input.amount }}
    refusal: That payment cannot be refunded. Please contact support.

  # Stripe's event ends the pause. The hourly read is for when none comes.
  - id: outcome
    call: refund.get
    with:
      refund_id: ${{ steps.pay.refund_id }}
    until: "!(result.status in ['pending', 'requires_action'])"
    every: 1h
    expires: 60d
    wake_on: refund:${{ steps.pay.refund_id }}
    refusal: Your refund is taking longer than it should. We are looking into it.

  - id: succeeded
    gate: steps.outcome.status == 'succeeded'
    refusal: The refund did not go through. We will be in touch.

output:
  refund_id: ${{ steps.pay.refund_id }}
  amount: ${{ steps.outcome.amount }}
  currency: ${{ steps.outcome.currency }}
