summary: Manages API Gateway resources as Kubernetes objects
namespace: ack-system
serviceAccounts:
  - name: ack-apigatewayv2
