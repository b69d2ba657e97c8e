repository: https://prometheus-community.github.io/helm-charts
name: prometheus-adapter
version: 5.3.0
checked:
  source: https://github.com/prometheus-community/helm-charts/tree/prometheus-adapter-5.3.0/charts/prometheus-adapter
  rendered: true
