summary: Manages EventBridge resources as Kubernetes objects
namespace: ack-system
serviceAccounts:
  - name: ack-eventbridge
