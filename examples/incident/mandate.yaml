agent: on-call
events: [io.prometheus.alertmanager.firing]
permitted:
  operations: [kubernetes.deployment.rollback_image.v1]
  target: { cluster: production, namespace: shop, deployment: "*", container: app }
  compensates: any
prohibited: []
rate: { count: 2, per: 1h }
notifications: { count: 10, per: 1h }
quiet: { timeZone: UTC, periods: [] }
budget: { money: {}, compute: {} }
data:
  fields: [/data/labels/alertname, /data/labels/namespace, /data/labels/deployment]
  retention: 15m
renewal: { every: 12h }
lifetime: 168h
escalation: { to: ops, on: [rejected, mismatch] }
approvals: []
delegable: true
