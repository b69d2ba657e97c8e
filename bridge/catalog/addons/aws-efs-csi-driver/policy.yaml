sources:
  - repository: https://github.com/kubernetes-sigs/aws-efs-csi-driver
    ref: v3.4.1
    path: docs/iam-policy-example.json
statements:
  - actions:
      - ec2:DescribeAvailabilityZones
      - elasticfilesystem:DescribeAccessPoints
      - elasticfilesystem:DescribeFileSystems
      - elasticfilesystem:DescribeMountTargets
      - s3files:ListAccessPoints
      - s3files:ListFileSystems
    resources: ["*"]
  # The driver's tag is the same in every cluster, so the region is as narrow as these get.
  - actions: [elasticfilesystem:CreateAccessPoint, s3files:CreateAccessPoint]
    resources:
      - arn:${partition}:elasticfilesystem:${region}:${account}:*
      - arn:${partition}:s3files:${region}:${account}:*
    conditions:
      StringEquals: {"aws:RequestTag/efs.csi.aws.com/cluster": ["true"]}
  - actions:
      - elasticfilesystem:DeleteAccessPoint
      - elasticfilesystem:TagResource
      - s3files:DeleteAccessPoint
      - s3files:TagResource
    resources:
      - arn:${partition}:elasticfilesystem:${region}:${account}:*
      - arn:${partition}:s3files:${region}:${account}:*
    conditions:
      StringEquals: {"aws:ResourceTag/efs.csi.aws.com/cluster": ["true"]}
