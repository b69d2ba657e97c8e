sources:
  - repository: https://github.com/kubernetes-sigs/aws-fsx-csi-driver
    ref: v1.9.0
    path: docs/install.md
statements:
  - actions: [iam:CreateServiceLinkedRole]
    resources: ["*"]
    conditions:
      StringEquals: {"iam:AWSServiceName": [fsx.amazonaws.com]}
  - actions: [fsx:DescribeFileSystems]
    resources: ["*"]
  - actions: [fsx:CreateFileSystem, fsx:TagResource, fsx:UpdateFileSystem]
    resources: ["arn:${partition}:fsx:${region}:${account}:file-system/*"]
  # The driver puts this tag on the file systems that it creates.
  - actions: [fsx:DeleteFileSystem]
    resources: ["arn:${partition}:fsx:${region}:${account}:file-system/*"]
    conditions:
      "Null": {"aws:ResourceTag/CSIVolumeName": ["false"]}
  - actions: [s3:ListBucket]
    resources: ["arn:${partition}:s3:::${buckets}"]
  - when: buckets
    actions: [iam:AttachRolePolicy, iam:CreateServiceLinkedRole, iam:PutRolePolicy]
    resources: ["arn:${partition}:iam::${account}:role/aws-service-role/s3.data-source.lustre.fsx.amazonaws.com/*"]
