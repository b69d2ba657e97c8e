apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
# Try a new version here, then copy it to prod.
images:
  - name: ghcr.io/stefanprodan/podinfo
    newTag: 6.14.1
