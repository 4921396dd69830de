# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: report-failed-refund
caller: webhook:stripe
subject: cus_100
input: { refund_id: re_1 }
replies:
  refund.get:
    result: { payment_id: pi_1, amount: 1250, currency: usd, status: failed, failure_reason: expired_or_canceled_card }
  payment.get:
    result: { customer: cus_100, status: succeeded, amount_received: 50000, currency: usd }
  ticket.open: {}

cases:
  - name: Support is asked to pay the customer another way
    expect: &reported
      status: completed
      notifications:
        - ticket.open: &ticket { customer: cus_100, refund_id: re_1, amount: 1250, currency: usd, task: pay_another_way }

  - name: A customer who has disputed the charge is not to be paid again
    replies:
      refund.get: { change: { failure_reason: charge_for_pending_refund_disputed } }
    expect:
      status: completed
      notifications:
        - ticket.open: { <<: *ticket, task: answer_the_dispute }

  - name: A failure with no reason is reported too
    replies:
      refund.get: { change: { failure_reason: null } }
    expect: *reported

  - name: A refund that Stripe does not show as failed opens no ticket
    replies:
      refund.get: { change: { status: succeeded, failure_reason: null } }
    expect: { status: refused, reason: { step: failed } }

  - name: An unknown refund opens no ticket
    replies:
      refund.get: { status: 404 }
    expect: &unknown { status: refused, reason: { message: We could not find that refund. } }

  - name: Another customer's refund seems not to exist
    subject: cus_200
    expect: *unknown

  - name: The ticket waits for a help desk that is down
    replies:
      ticket.open:
        - { status: 503, times: 3 }
        - {}
    decisions:
      - wait: 10m
    expect: *reported
