sources:
  - repository: https://github.com/vmware-tanzu/velero-plugin-for-aws
    ref: v1.13.2
    path: README.md
statements:
  - actions:
      - s3:AbortMultipartUpload
      - s3:DeleteObject
      - s3:GetObject
      - s3:ListMultipartUploadParts
      - s3:PutObject
      - s3:PutObjectTagging
    resources: ["arn:${partition}:s3:::${bucket}/${prefix}/*"]
  - actions: [s3:ListBucket]
    resources: ["arn:${partition}:s3:::${bucket}"]
  - actions: [ec2:DescribeSnapshots, ec2:DescribeVolumes]
    resources: ["*"]
  # Not held to this cluster's volumes, since a restore may come from another's snapshots.
  - actions: [ec2:CreateSnapshot, ec2:CreateVolume]
    resources: ["arn:${partition}:ec2:${region}:${account}:volume/*", "arn:${partition}:ec2:${region}:*:snapshot/*"]
  - actions: [ec2:CreateTags]
    resources: ["arn:${partition}:ec2:${region}:${account}:volume/*", "arn:${partition}:ec2:${region}:*:snapshot/*"]
    conditions:
      StringEquals: {"ec2:CreateAction": [CreateSnapshot, CreateVolume]}
  - actions: [ec2:DeleteSnapshot]
    resources: ["arn:${partition}:ec2:${region}:*:snapshot/*"]
    conditions:
      "Null": {"aws:ResourceTag/velero.io/backup": ["false"]}
  # What S3 and EBS ask of whoever uses a customer managed key.
  - actions:
      - kms:Decrypt
      - kms:DescribeKey
      - kms:GenerateDataKey
      - kms:GenerateDataKeyWithoutPlaintext
      - kms:ReEncryptFrom
      - kms:ReEncryptTo
    resources: ["${kmsKeyArns}"]
  - actions: [kms:CreateGrant]
    resources: ["${kmsKeyArns}"]
    conditions:
      Bool: {"kms:GrantIsForAWSResource": ["true"]}
