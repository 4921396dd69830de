# yaml-language-server: $schema=../../../schemas/scenario.schema.json
workflow: refund
subject: cus_100
input: { payment_id: pi_1, amount: 1250 }
replies:
  payment.get:
    result: { customer: cus_100, status: succeeded, amount_received: 50000, currency: usd }
  refund.list:
    result: { refunds: [] }
  refund.create:
    result: { refund_id: re_1 }
  refund.get:
    result: { payment_id: pi_1, amount: 1250, currency: usd, status: succeeded, failure_reason: null }

cases:
  - name: A small refund is paid
    expect: &paid
      status: completed
      output: { refund_id: re_1, amount: 1250, currency: usd }
      writes: &write
        - refund.create: { payment_id: pi_1, customer: cus_100, amount: 1250 }

  - name: Another customer's payment seems not to exist
    subject: cus_200
    expect: &unknown { status: refused, reason: { message: We could not find that payment. } }

  - name: A guest's payment is nobody's
    replies:
      payment.get: { change: { customer: null } }
    expect: *unknown

  - name: A payment that was not collected is not refunded
    replies:
      payment.get: { change: { status: processing, amount_received: 0 } }
    expect: { status: refused, reason: { step: collected } }

  - name: Refunds that are on their way count against what is left
    replies:
      refund.list:
        result:
          refunds:
            - { id: re_8, amount: 30000, status: pending, key: "" }
            - { id: re_9, amount: 18751, status: requires_action, key: "" }
    expect: { status: refused, reason: { step: covered } }

  - name: Refunds that failed or were canceled do not count
    replies:
      refund.list:
        result:
          refunds:
            - { id: re_8, amount: 50000, status: failed, key: "" }
            - { id: re_9, amount: 50000, status: canceled, key: "" }
    expect: *paid

  - name: Nothing is paid on part of the list of refunds
    replies:
      refund.list: { reply: { object: list, data: [], has_more: true } }
    expect: { status: refused, reason: { step: earlier } }

  - name: A refund that takes the total past $200 is paid once finance approves
    replies:
      refund.list: { result: { refunds: [{ id: re_9, amount: 18751, status: succeeded, key: "" }] } }
    decisions:
      - approve: review
    expect: *paid

  - name: Finance decides on any amount in another currency, and may say no
    replies:
      payment.get: { change: { currency: jpy } }
    decisions:
      - reject: review
    expect: { status: refused, reason: { kind: rejected } }

  - name: A pending refund keeps the run waiting
    replies:
      refund.get: { change: { status: pending } }
    expect: { status: waiting, waiting_for: until, writes: *write }

  - name: The refund's event ends the wait
    replies:
      refund.get:
        - change: { status: pending }
        - change: { status: succeeded }
    decisions:
      - event: refund:re_1
    expect: *paid

  - name: With no event, the hourly read finds the outcome, also after a restart
    replies:
      refund.get:
        - change: { status: requires_action }
        - change: { status: pending }
        - change: { status: succeeded }
    decisions:
      - wait: 1h
      - engine: restart
      - wait: 1h
    expect: *paid

  - name: A refund that fails does not complete the run
    replies:
      refund.get:
        - change: { status: pending }
        - change: { status: failed, failure_reason: declined }
    decisions:
      - wait: 1h
    expect: { status: refused, reason: { step: succeeded }, writes: *write, standing: [pay] }

  - name: A refund that is still pending after 60 days goes to a person
    replies:
      refund.get: { change: { status: pending } }
    decisions:
      - wait: 60d
    expect: { status: refused, reason: { kind: expired, step: outcome }, writes: *write, standing: [pay] }

  - name: Stripe rejects the refund of a disputed charge
    replies:
      refund.create: { status: 400 }
    expect: { status: refused, reason: { step: pay }, writes: *write, standing: [] }

  - name: The refund waits through an hour in which Stripe cannot be reached
    replies:
      refund.create:
        - { error: not_sent, times: 4 }
        - result: { refund_id: re_1 }
    decisions: [wait: 30m, wait: 30m]
    expect: *paid

  - name: A saved 500 with no refund is still open after 13 hours
    replies: &saved
      refund.create: { status: 500 }
    decisions: [wait: 2h, wait: 11h]
    expect: { status: waiting, writes: *write }

  - name: It fails once Stripe has had 12 hours to settle the last attempt
    replies: *saved
    decisions: [wait: 2h, wait: 13h]
    expect: { status: failed, reason: { step: pay }, writes: *write, standing: [] }
