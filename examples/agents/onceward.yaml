listen: 127.0.0.1:7420
router: { allowNetworks: [127.0.0.0/8] }
tenants:
  acme:
    identities:
      ops: { kind: human, roles: [admin, approver], token: { env: OPS_TOKEN } }
      clerk: { kind: human, token: { env: CLERK_TOKEN } }
    connections:
      billing:
        type: http
        url: http://127.0.0.1:9000/v1
        headers: { Authorization: { env: BILLING_AUTH } }
    operations:
      billing.refund.v1:
        type: http
        connection: billing
        target: [charge]
        input: { type: object, required: [amount], properties: { amount: { type: integer, minimum: 1 } } }
        request: { method: POST, path: /refunds, form: { charge: "${target.charge}", amount: "${input.amount}" } }
        committed: [201]
        rejected: [400, 401, 404]
        result: { refund: "${reply.body.id}" }
        spends: { cents: "${input.amount}" }
    enrollments:
      refunds:
        owner: ops
        operations: [billing.refund.v1]
        target: { connection: billing, charge: "*" }
        approvals: [{ when: { amount: { min: 10001 } }, count: 1 }]
