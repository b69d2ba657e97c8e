summary: Gateway API on VPC Lattice
namespace: aws-application-networking-system
serviceAccounts:
  - name: gateway-api-controller
