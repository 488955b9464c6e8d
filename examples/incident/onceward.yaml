# Only the pipeline has a grant here. Whatever the others do comes out of the mandate that `ops` issues.
listen: 127.0.0.1:7421
store: { env: DATABASE_URL }
signingKey: { file: signing.pem }
dispatch: { timeout: 10s, lease: 15s }
router: { allowNetworks: [127.0.0.0/8] }
tenants:
  acme:
    identities:
      ops: { kind: human, roles: [admin], token: { file: ops.token } }
      sre: { kind: human, roles: [approver], token: { file: sre.token }, keys: [{ file: sre.key.pub }] }
      on-call: { kind: agent, owner: ops, token: { file: on-call.token } }
      fixer: { kind: agent, owner: ops, token: { file: fixer.token } }
      alertmanager:
        kind: agent
        owner: ops
        token: { file: alertmanager.token }
        publishes: ["io.prometheus.alertmanager.*"]
      pipeline:
        kind: agent
        owner: ops
        token: { file: pipeline.token }
        grants:
          ship: { enrollment: shop, operations: [kubernetes.deployment.set_image.v1] }
    connections:
      production: { type: kubernetes, kubeconfig: runtime.kubeconfig }
    enrollments:
      shop:
        owner: ops
        operations: [kubernetes.deployment.set_image.v1, kubernetes.deployment.rollback_image.v1]
        target: { cluster: production, namespace: shop, deployment: web, container: app }
        compensates: any
        approvals: 0
    policies: [policy.cedar]
