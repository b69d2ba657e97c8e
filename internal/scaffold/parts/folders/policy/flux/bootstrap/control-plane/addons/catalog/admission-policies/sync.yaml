apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: admission-policies
  labels:
    addon: admission-policies
spec:
  interval: 10m
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: addons${cluster_suffix}
  path: ${quote}./${addons_repo_basepath//'/''}admission${quote}
  prune: true
  deletionPolicy: Orphan
