apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - configuration.yaml
  - server.yaml
  - rbac.yaml
  - agents.yaml
  - network.yaml
images:
  - { name: onceward, newName: registry.example.com/onceward, newTag: 0.1.0 }
