summary: Manages DynamoDB resources as Kubernetes objects
namespace: ack-system
serviceAccounts:
  - name: ack-dynamodb
