summary: Manages S3 resources as Kubernetes objects
namespace: ack-system
serviceAccounts:
  - name: ack-s3
options:
  - name: policyArns
    summary: Managed policies for the role, in place of those that the controller's makers recommend
    type: policyArn
    list: true
    default:
      - arn:${partition}:iam::aws:policy/AmazonS3FullAccess
    example: ["arn:aws:iam::123456789012:policy/ack-s3"]
  - name: passRoleArns
    summary: Roles that buckets may replicate with
    type: arn
    pattern: "^arn:[^:]+:iam::[0-9]+:role/.+$"
    list: true
    example: ["arn:aws:iam::123456789012:role/replication"]
