permissions:
  - { id: ask, description: Asks for the refund limit., calls: [support] }
  - id: refund
    description: Refunds up to $500 a day.
    operations: [billing.refund.v1]
    target: { connection: billing, charge: "*" }
    limits: { per: 24h, spend: { cents: 50000 } }
limits: { timeout: 1m }
