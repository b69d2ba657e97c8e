repository: https://kubernetes.github.io/autoscaler
name: cluster-autoscaler
version: 9.59.0
checked:
  source: https://github.com/kubernetes/autoscaler/tree/cluster-autoscaler-chart-9.59.0/cluster-autoscaler/charts/cluster-autoscaler
  rendered: true
wiring:
  autoDiscovery:
    clusterName: ${aws_cluster_name}
  awsRegion: ${aws_region}
  rbac:
    serviceAccount:
      name: ${cluster_autoscaler_service_account}
      annotations: ${irsa:cluster_autoscaler_iam_role_arn}
