summary: Manages Managed Service for Prometheus resources as Kubernetes objects
namespace: ack-system
serviceAccounts:
  - name: ack-prometheusservice
