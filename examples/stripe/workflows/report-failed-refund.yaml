# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: report-failed-refund
version: 1.0.0
description: Open a ticket for a refund that has failed. Stripe's event `refund.failed` starts it.

input:
  refund_id: { type: string, pattern: "^[A-Za-z0-9_]{1,255}$", keep: true }

steps:
  # The event says only where to look.
  - id: refund
    call: refund.get
    with:
      refund_id: ${{ input.refund_id }}
    refusal: We could not find that refund.

  - id: payment
    call: payment.get
    with:
      payment_id: ${{ steps.refund.payment_id }}

  - id: owner
    gate: steps.payment.customer == caller.subject
    refuse_as: refund

  - id: failed
    gate: steps.refund.status == 'failed'
    refusal: That refund has not failed.

  # A customer who has disputed the charge may get the money from their bank, and must not be paid twice.
  - id: task
    let: >-
      steps.refund.failure_reason == 'charge_for_pending_refund_disputed' ? 'answer_the_dispute' : 'pay_another_way'

  - id: ticket
    call: ticket.open
    with:
      customer: ${{ caller.subject }}
      refund_id: ${{ input.refund_id }}
      amount: ${{ steps.refund.amount }}
      currency: ${{ steps.refund.currency }}
      task: ${{ steps.task }}
