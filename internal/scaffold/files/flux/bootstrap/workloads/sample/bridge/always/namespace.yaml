# Flux makes no namespace by itself. This one is renamed to the Kustomization's targetNamespace.
apiVersion: v1
kind: Namespace
metadata:
  name: sample
  annotations:
    kustomize.toolkit.fluxcd.io/ssa: IfNotPresent
    kustomize.toolkit.fluxcd.io/prune: disabled
