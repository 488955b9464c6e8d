# Agents reach Onceward and the cluster's DNS, and nothing else. Nothing reaches them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: only-onceward, namespace: agents }
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: onceward } }
          podSelector: { matchLabels: { app.kubernetes.io/name: onceward } }
      ports: [{ protocol: TCP, port: 7420 }]
    - to:
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: kube-system } }
          podSelector: { matchLabels: { k8s-app: kube-dns } }
      ports: [{ protocol: UDP, port: 53 }, { protocol: TCP, port: 53 }]
---
# People come by `kubectl port-forward`, or add your ingress controller here.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: onceward, namespace: onceward }
spec:
  podSelector: { matchLabels: { app.kubernetes.io/name: onceward } }
  policyTypes: [Ingress]
  ingress:
    - from: [{ namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: agents } } }]
      ports: [{ protocol: TCP, port: 7420 }]
