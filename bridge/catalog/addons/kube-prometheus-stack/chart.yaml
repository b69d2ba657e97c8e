repository: https://prometheus-community.github.io/helm-charts
name: kube-prometheus-stack
version: 88.5.3
checked:
  source: https://github.com/prometheus-community/helm-charts/tree/kube-prometheus-stack-88.5.3/charts/kube-prometheus-stack
  rendered: true
  note: Rendered without its prometheus-windows-exporter dependency, which is off.
# Each rendering makes a new password for Grafana.
unstable:
  - kind: Secret
    name: kube-prometheus-stack-grafana
    fields: [/data/admin-password]
  - group: apps
    kind: Deployment
    name: kube-prometheus-stack-grafana
    fields: [/spec/template/metadata/annotations/checksum~1secret]
