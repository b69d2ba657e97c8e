summary: Manages Amazon Managed Service for Prometheus as Kubernetes objects
namespace: ack-system
serviceAccounts:
  - name: ack-prometheusservice
