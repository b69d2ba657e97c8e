apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: workload-sample
  labels:
    workload: sample
spec:
  interval: 10m
  # The load balancer controller's webhook refuses Services and Ingresses until its pods are ready.
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: workload${cluster_suffix}
  # Quoted, with each quote inside doubled, since a folder's name can hold anything.
  path: ${quote}./${workload_repo_basepath//'/''}${workload_repo_path//'/''}/sample/base${quote}
  targetNamespace: ${quote}${default_namespace}${quote}
  # A folder that does not exist is skipped, so each of these lines is a condition.
  ignoreMissingComponents: true
  components:
    - ../bridge/always
    - ../bridge/identity/${aws_identity}
    - ../bridge/domain/${base_domain:=not_set}
    - ../overlays/${environment}
  postBuild:
    substitute:
      quote: "'"
    substituteFrom:
      - kind: ConfigMap
        name: cluster-metadata${cluster_suffix}
  prune: true
  deletionPolicy: Orphan
