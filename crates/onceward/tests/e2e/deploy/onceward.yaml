# Most of what a configuration can say. Both the schema and the parser must take it.
listen: 127.0.0.1:7420
publicUrl: https://onceward.example.com
store: sqlite://onceward.db
dispatch: { timeout: 30s, lease: 1m 30s }
limits: { requestsPerSecond: 100 }
router: { allowNetworks: [127.0.0.0/8], limits: { depth: 4, timeout: 2m } }
logs: { format: json, level: warn }
otlp: { endpoint: "http://127.0.0.1:4318", headers: { X-Team: { text: platform } } }
issuers:
  https://ci.example.com: { jwksUrl: "https://ci.example.com/keys" }
tenants:
  acme:
    retention: 90d
    signIn:
      issuer: https://login.example.com
      clientId: onceward
      clientSecret: { env: SHARED }
      groups: { sre: { is: Site Reliability, roles: [approver, breakGlass] } }
    notifications:
      pager: { type: webhook, url: "https://pager.example.com/in", secret: { env: SHARED }, topics: [unknown] }
      chat: { type: slack, url: { env: SLACK_URL }, enrollments: [checkout], remindEvery: 5m }
    identities:
      ops:      { kind: human, roles: [admin],    token: { env: OPS_TOKEN }, signsInAs: ops@example.com }
      reviewer: { kind: human, roles: [approver], token: { env: REVIEWER_TOKEN } }
      deployer: { kind: agent, owner: ops,        token: { env: DEPLOYER_TOKEN }, publishes: [com.example.*] }
      release-job:
        kind: agent
        owner: ops
        jwt: { issuer: "https://ci.example.com", audience: onceward, claims: { repository: acme/shop, ref: refs/heads/main } }
        grants:
          daily: { enrollment: refunds, limits: { per: 24h, spend: { cents: 50000 } } }
    connections:
      evaluation-cluster: { type: kubernetes, kubeconfig: runtime.kubeconfig }
      manifests: { type: git, url: ./manifests.git }
      billing: { type: http, url: "http://127.0.0.1:9000", headers: { Authorization: { env: SHARED } } }
      files: { type: mcp, command: [mcp-server-filesystem, ./data], env: { MODE: strict, KEY: { env: SHARED } } }
    operations:
      billing.refund.v1:
        type: http
        connection: billing
        target: [charge]
        input: { type: object, required: [amount], properties: { amount: { type: integer, minimum: 1 } } }
        request: { method: POST, path: "/charges/${target.charge}/refunds", json: { amount: "${input.amount}" } }
        committed: [200, 201]
        rejected: [400, 401, 402, 403, 404, 429]
        spends: { cents: "${input.amount}" }
        poll:
          accepted: [202]
          url: "${reply.headers.location}"
          within: 10m
          committed: [{ status: 200, body: { /state: done } }]
    enrollments:
      checkout:
        owner: ops
        operations: [kubernetes.deployment.set_image.v1, kubernetes.deployment.rollback_image.v1]
        target: { cluster: evaluation-cluster, namespace: checkout, deployment: [checkout-api, cart], container: api }
        allow: { image: { like: "registry.example.com/checkout-api@sha256:*" } }
        compensates: own
        approvals: 1
      gitops:
        owner: ops
        operations: [git.file.set_value.v1]
        target: { connection: manifests, branch: main, path: shop/values.yaml, pointer: /image/tag }
        appendOnly: true
        shadow: true
        approvals: 1
      refunds:
        owner: ops
        operations: [billing.refund.v1]
        target: { connection: billing, charge: "*" }
        approvals: [{ when: { amount: { min: 10001 } }, count: 1 }]
      notes:
        owner: ops
        operations: [mcp.files.write_file]
        target: { connection: files }
        allow: { path: { pathUnder: notes } }
        slot: "${input.path}"
        approvals: 0
    policies: []
