apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
# Try a new version here, then copy it to prod.
images:
  - name: ghcr.io/stefanprodan/podinfo
    newTag: 6.14.1
