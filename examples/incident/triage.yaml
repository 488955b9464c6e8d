permissions:
  - id: roll-back
    description: Has the last release of web undone.
    operations: [kubernetes.deployment.rollback_image.v1]
    target: { cluster: production, namespace: shop, deployment: web, container: app }
    compensates: any
limits: { timeout: 1m }
