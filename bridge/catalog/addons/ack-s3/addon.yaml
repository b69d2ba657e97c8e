summary: Manages S3 resources as Kubernetes objects
namespace: ack-system
serviceAccounts:
  - name: ack-s3
