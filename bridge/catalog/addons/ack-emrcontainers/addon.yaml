summary: Manages EMR on EKS resources as Kubernetes objects
namespace: ack-system
serviceAccounts:
  - name: ack-emrcontainers
