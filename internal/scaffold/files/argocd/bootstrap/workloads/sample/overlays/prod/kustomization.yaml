apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - disruptionbudget.yaml
images:
  - name: ghcr.io/stefanprodan/podinfo
    newTag: 6.14.1
replicas:
  - name: sample
    count: 3
