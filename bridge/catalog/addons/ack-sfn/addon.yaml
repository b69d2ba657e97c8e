summary: Manages Step Functions resources as Kubernetes objects
namespace: ack-system
serviceAccounts:
  - name: ack-sfn
