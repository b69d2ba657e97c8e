apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - cluster-secrets.yaml
  - images.yaml
  - privileges.yaml
