# yaml-language-server: $schema=../../schemas/interlock.schema.json
backends:
  stripe:
    url: ${{ env.STRIPE_URL }}
    headers:
      Authorization: Bearer ${{ env.STRIPE_API_KEY }}
      Stripe-Version: 2026-12-16.endive
    outage: 2h
  helpdesk:
    url: ${{ env.HELPDESK_URL }}
    outage: 24h

webhooks:
  stripe:
    signature: stripe
    secret: ${{ env.STRIPE_WEBHOOK_SECRET }}
    rules:
      # An event only wakes the run, which then asks Stripe. So the order of events does not matter.
      - if: event.type in ['refund.updated', 'refund.failed']
        wake: refund:${{ event.data.object.id }}
      # A refund can fail weeks after it has succeeded, when its run has long ended.
      - if: >-
          event.type == 'refund.failed'
          && event.data.object.metadata != null
          && has(event.data.object.metadata.interlock_customer)
        start: report-failed-refund
        subject: ${{ event.data.object.metadata.interlock_customer }}
        input:
          refund_id: ${{ event.data.object.id }}

  # A returns service, which signs as Standard Webhooks does.
  returns:
    signature: standard
    secret: ${{ env.RETURNS_WEBHOOK_SECRET }}
    rules:
      - if: event.type == 'return.received'
        start: refund
        subject: ${{ event.data.customer }}
        input:
          payment_id: ${{ event.data.payment_intent }}
          amount: ${{ event.data.amount }}
