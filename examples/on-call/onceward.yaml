# A pipeline ships. An on-call agent has no grant of its own, only the mandate that `ops` issues.
listen: 127.0.0.1:7420
tenants:
  acme:
    identities:
      ops: { kind: human, roles: [admin, approver], token: { env: OPS_TOKEN } }
      on-call: { kind: agent, owner: ops, token: { env: ON_CALL_TOKEN } }
      alertmanager:
        kind: agent
        owner: ops
        token: { env: ALERTMANAGER_TOKEN }
        publishes: ["io.prometheus.alertmanager.*"]
      pipeline:
        kind: agent
        owner: ops
        token: { env: PIPELINE_TOKEN }
        grants:
          ship: { enrollment: shop, operations: [kubernetes.deployment.set_image.v1] }
    connections:
      production: { type: kubernetes, kubeconfig: runtime.kubeconfig }
    enrollments:
      shop:
        owner: ops
        operations: [kubernetes.deployment.set_image.v1, kubernetes.deployment.rollback_image.v1]
        target: { cluster: production, namespace: shop, deployment: [web, payments], container: app }
        compensates: any
        approvals: 0
