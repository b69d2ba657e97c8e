apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: admission-policies
spec:
  interval: 10m
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: addons${cluster_suffix}
  path: ./${addons_repo_basepath}admission
  prune: true
  deletionPolicy: Orphan
