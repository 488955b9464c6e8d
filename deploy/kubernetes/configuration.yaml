apiVersion: v1
kind: ConfigMap
metadata: { name: onceward, namespace: onceward }
data:
  onceward.yaml: |
    listen: 0.0.0.0:7420
    store: sqlite:///var/lib/onceward/onceward.db
    stateDir: /var/lib/onceward/cache
    dispatch: { timeout: 30s, lease: 45s }
    logs: { format: json }
    issuers:
      https://kubernetes.default.svc.cluster.local:
        jwksUrl: https://kubernetes.default.svc/openid/v1/jwks
        caFile: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt
        token: { file: /var/run/secrets/kubernetes.io/serviceaccount/token }
    tenants:
      acme:
        identities:
          ops: { kind: human, roles: [admin], token: { file: /var/run/secrets/onceward/ops } }
          reviewer: { kind: human, roles: [approver], token: { file: /var/run/secrets/onceward/reviewer } }
          rollout:
            kind: agent
            owner: ops
            jwt:
              issuer: https://kubernetes.default.svc.cluster.local
              audience: onceward
              subject: system:serviceaccount:agents:rollout
            grants:
              daily: { enrollment: checkout, limits: { per: 24h, commits: 10 } }
        connections:
          local: { type: kubernetes, inCluster: true }
        enrollments:
          checkout:
            owner: ops
            operations: [kubernetes.deployment.set_image.v1, kubernetes.deployment.rollback_image.v1]
            target: { cluster: local, namespace: checkout, deployment: checkout-api, container: api }
            allow: { image: { like: "registry.example.com/checkout-api@sha256:*" } }
            approvals: 1
