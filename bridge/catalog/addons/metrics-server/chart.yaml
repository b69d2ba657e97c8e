repository: https://kubernetes-sigs.github.io/metrics-server
name: metrics-server
version: 3.13.1
checked:
  source: https://github.com/kubernetes-sigs/metrics-server/tree/metrics-server-helm-chart-3.13.1/charts/metrics-server
  rendered: true
