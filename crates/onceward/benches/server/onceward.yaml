store: { env: STORE }
signingKey: { file: key.pem }
router: { allowNetworks: [127.0.0.1], limits: { outputBytes: 268435456 } }
tenants:
  bench:
    identities:
      ops: { kind: human, roles: [admin], token: { env: OPS_TOKEN } }
      idler: { kind: human }
      agent:
        kind: agent
        owner: ops
        token: { env: AGENT_TOKEN }
        grants:
          all: { enrollment: credits, limits: { commits: 1000000000, spend: { cents: 1000000000 } } }
    connections:
      sink: { type: http, url: "http://SINK" }
    operations:
      sink.credit.v1:
        type: http
        connection: sink
        target: [account]
        input: { type: object, required: [amount], properties: { amount: { type: integer, minimum: 1 } } }
        request: { method: POST, path: "/accounts/${target.account}/credits", json: { amount: "${input.amount}" } }
        committed: [200]
        rejected: [400]
        spends: { cents: "${input.amount}" }
    enrollments:
      credits:
        owner: ops
        operations: [sink.credit.v1]
        target: { connection: sink, account: "*" }
        approvals: [{ when: { amount: { min: 50 } }, count: 1 }]
    policies: [bench.cedar]
