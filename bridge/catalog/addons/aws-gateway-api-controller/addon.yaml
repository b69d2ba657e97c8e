summary: Gateway API on VPC Lattice
namespace: aws-application-networking-system
serviceAccounts:
  - name: gateway-api-controller
options:
  - name: accessLogBuckets
    summary: S3 buckets whose policy it may change, so that access logs reach them
    type: bucket
    list: true
    example: [example-access-logs]
