# Saved from a real run. Look for customers' data in it before you commit it.
# These personal fields hold real values: order.country
cases:
  - name: It works
    workflow: swap
    now: "2027-05-06T07:08:09Z"
    subject: xxxxxxxx-0001
    input: { amount: 5.50, id: A1, name: Xxx Xxxxxxxy, skus: [a, b] }
    replies:
      order: { result: { country: Norway, left: 400.00, owner: xxxxxxxx-0001, phone: "+00 000 00 001" } }
      pay: {}
      risk: { result: { level: low } }
      take: {}
    expect:
      status: completed
      output: { amount: 5.50, at: "" }
      writes:
        - take: { sku: a }
        - take: { sku: b }
        - pay: { amount: 5.50, id: A1, note: none }
