apiVersion: v1
kind: Namespace
metadata:
  name: onceward
  labels: { pod-security.kubernetes.io/enforce: restricted }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: onceward, namespace: onceward }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: onceward, namespace: onceward }
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 10Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: onceward, namespace: onceward }
spec:
  # One process holds a SQLite store. For more, use PostgreSQL.
  replicas: 1
  strategy: { type: Recreate }
  selector: { matchLabels: { app.kubernetes.io/name: onceward } }
  template:
    metadata:
      labels: { app.kubernetes.io/name: onceward }
    spec:
      serviceAccountName: onceward
      enableServiceLinks: false
      # Keep this above dispatch.lease.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: onceward
          image: onceward
          args: [serve, --config, /etc/onceward/onceward.yaml]
          ports: [{ name: http, containerPort: 7420 }]
          # A migration runs before the first answer.
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 300 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, periodSeconds: 5, timeoutSeconds: 5 }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: configuration, mountPath: /etc/onceward, readOnly: true }
            - { name: tokens, mountPath: /var/run/secrets/onceward, readOnly: true }
            - { name: state, mountPath: /var/lib/onceward }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - { name: configuration, configMap: { name: onceward } }
        - { name: tokens, secret: { secretName: onceward } }
        - { name: state, persistentVolumeClaim: { claimName: onceward } }
        - { name: scratch, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: { name: onceward, namespace: onceward }
spec:
  selector: { app.kubernetes.io/name: onceward }
  ports: [{ name: http, port: 7420, targetPort: http }]
