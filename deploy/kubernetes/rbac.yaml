# The first two are what `onceward doctor` prints for the enrollment in configuration.yaml.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: "onceward:acme:checkout", namespace: checkout }
rules:
  - { apiGroups: [apps], resources: [deployments], resourceNames: [checkout-api], verbs: [list, watch, patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: "onceward:acme:checkout", namespace: checkout }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: "onceward:acme:checkout" }
subjects: [{ kind: ServiceAccount, name: onceward, namespace: onceward }]
---
# Lets `onceward doctor` ask what agents may do in this namespace. The server does not use it.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: onceward-doctor, namespace: checkout }
rules:
  - { apiGroups: [authorization.k8s.io], resources: [localsubjectaccessreviews], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: onceward-doctor, namespace: checkout }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: onceward-doctor }
subjects: [{ kind: ServiceAccount, name: onceward, namespace: onceward }]
