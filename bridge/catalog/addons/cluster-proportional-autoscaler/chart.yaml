repository: https://kubernetes-sigs.github.io/cluster-proportional-autoscaler
name: cluster-proportional-autoscaler
version: 1.1.0
checked:
  source: https://github.com/kubernetes-sigs/cluster-proportional-autoscaler/tree/v1.10.3/charts/cluster-proportional-autoscaler
  rendered: true
