summary: Manages EMR on EKS resources as Kubernetes objects
namespace: ack-system
serviceAccounts:
  - name: ack-emrcontainers
options:
  - name: buckets
    summary: S3 buckets with job scripts and logs that it may read
    type: bucket
    list: true
    example: [example-jobs]
