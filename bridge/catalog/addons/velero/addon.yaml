summary: Backs up and restores objects and volumes
namespace: velero
serviceAccounts:
  - name: velero-server
options:
  - name: bucket
    summary: An existing S3 bucket for the backups, in the cluster's region
    type: bucket
    required: true
    example: example-backups
    annotation: velero_backup_s3_bucket_name
  - name: prefix
    summary: Folder in the bucket; give another cluster's to restore its backups
    type: folder
    default: ${cluster}
    example: clusters/prod
    annotation: velero_backup_s3_bucket_prefix
  - name: kmsKeyArns
    summary: Customer managed keys that encrypt the bucket or the volumes
    type: arn
    pattern: "^arn:[^:]+:kms:[^:]+:[^:]+:key/.+$"
    list: true
    example: ["arn:aws:kms:us-west-2:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab"]
