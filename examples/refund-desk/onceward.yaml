# Three agents and a person look after refunds. One above $100 is staged, and `ops` signs it.
listen: 127.0.0.1:7420
tenants:
  acme:
    identities:
      ops: { kind: human, roles: [admin, approver], token: { file: ops.token }, keys: [{ file: ops.key.pub }] }
      fraud: { kind: agent, owner: ops, token: { file: fraud.token } }
      finance: { kind: agent, owner: ops, token: { file: finance.token } }
      support:
        kind: agent
        owner: ops
        token: { file: support.token }
        grants:
          daily: { enrollment: refunds, delegable: true, limits: { per: 24h, spend: { cents: 50000 } } }
    policies: [policy.cedar]
    connections:
      billing: { type: http, url: "http://127.0.0.1:9000/v1", headers: { Authorization: { env: BILLING_AUTH } } }
    operations:
      billing.refund.v1:
        type: http
        connection: billing
        target: [charge]
        input: { type: object, required: [amount], properties: { amount: { type: integer, minimum: 1 } } }
        request: { method: POST, path: /refunds, form: { charge: "${target.charge}", amount: "${input.amount}" } }
        committed: [201]
        rejected: [400, 401, 404]
        spends: { cents: "${input.amount}" }
    enrollments:
      refunds: { owner: ops, operations: [billing.refund.v1], target: { connection: billing, charge: "*" }, approvals: 0 }
