repository: https://kedacore.github.io/charts
name: keda
version: 2.20.2
checked:
  source: https://github.com/kedacore/charts/tree/v2.20.2/keda
  rendered: true
wiring:
  clusterName: ${cluster_name}
