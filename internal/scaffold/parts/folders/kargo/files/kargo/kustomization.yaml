apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - project.yaml
  - warehouse.yaml
  - stages.yaml
  - approvers.yaml
  - verification.yaml
