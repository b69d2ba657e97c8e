apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: workload-canary-sample
  labels:
    workload: canary-sample
spec:
  interval: 10m
  # A Kustomization cannot depend on a HelmRelease, so this is retried until Flagger's CRDs are there.
  retryInterval: 1m
  # The sample makes the namespace and the service account.
  dependsOn:
    - name: workload-sample${cluster_suffix}
  sourceRef:
    kind: GitRepository
    name: workload${cluster_suffix}
  path: ${quote}./${workload_repo_basepath//'/''}${workload_repo_path//'/''}/flagger-sample${quote}
  targetNamespace: ${quote}${default_namespace}${quote}
  # As for the sample: a folder that does not exist is skipped.
  ignoreMissingComponents: true
  components:
    - ../sample/bridge/domain/${base_domain:=not_set}
    - ../sample/overlays/${environment}
  postBuild:
    substitute:
      quote: "'"
    substituteFrom:
      - kind: ConfigMap
        name: cluster-metadata${cluster_suffix}
  prune: true
  deletionPolicy: Orphan
