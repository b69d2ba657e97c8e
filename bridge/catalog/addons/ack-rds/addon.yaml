summary: Manages RDS resources as Kubernetes objects
namespace: ack-system
serviceAccounts:
  - name: ack-rds
