backends:
  bank:
    url: ${{ env.BANK_URL }}
callbacks:
  bank:
    url: ${{ env.BANK_URL }}/notices
    secret: whsec_b25seSBmb3IgdGhlIHRlc3RzIG9mIHJlYWwgZmF1bHRz
    events: [run.ended]
    workflows: [reviewed, hurried]
