# /etc/onceward/onceward.yaml. The unit can write only beneath /var/lib/onceward.
listen: 127.0.0.1:7420
store: sqlite:///var/lib/onceward/onceward.db
stateDir: /var/lib/onceward/cache
dispatch: { timeout: 30s, lease: 45s }
tenants:
  acme:
    identities:
      ops: { kind: human, roles: [admin], token: { file: ops.token } }
