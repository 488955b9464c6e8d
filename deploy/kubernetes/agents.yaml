# `restricted` also forbids hostNetwork, which would escape the network policy.
apiVersion: v1
kind: Namespace
metadata:
  name: agents
  labels: { pod-security.kubernetes.io/enforce: restricted }
---
# No role is bound to it, and its pods get no token for the API server.
apiVersion: v1
kind: ServiceAccount
metadata: { name: rollout, namespace: agents }
automountServiceAccountToken: false
---
# Put your agent's image here.
apiVersion: apps/v1
kind: Deployment
metadata: { name: rollout, namespace: agents }
spec:
  selector: { matchLabels: { app.kubernetes.io/name: rollout } }
  template:
    metadata:
      labels: { app.kubernetes.io/name: rollout }
    spec:
      serviceAccountName: rollout
      securityContext:
        runAsNonRoot: true
        runAsUser: 10002
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: agent
          image: registry.example.com/rollout-agent:1
          env:
            - { name: ONCEWARD_URL, value: "http://onceward.onceward.svc:7420" }
            - { name: ONCEWARD_TOKEN_FILE, value: /var/run/secrets/onceward/token }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: token, mountPath: /var/run/secrets/onceward, readOnly: true }
      volumes:
        - name: token
          projected:
            # The API server refuses a token with this audience.
            sources: [{ serviceAccountToken: { path: token, audience: onceward, expirationSeconds: 3600 } }]
