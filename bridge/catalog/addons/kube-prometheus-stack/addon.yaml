summary: Prometheus, Alertmanager and Grafana
namespace: kube-prometheus-stack
