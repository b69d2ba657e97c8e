sources:
  - repository: https://github.com/kubernetes-sigs/aws-ebs-csi-driver
    ref: v1.64.0
    path: docs/AmazonEBSCSIDriverEKSClusterScopedPolicy.json
  - repository: https://github.com/kubernetes-sigs/aws-ebs-csi-driver
    ref: v1.64.0
    path: docs/install.md
statements:
  - actions:
      - ec2:DescribeAvailabilityZones
      - ec2:DescribeInstances
      - ec2:DescribeInstanceTypes
      - ec2:DescribeSnapshots
      - ec2:DescribeVolumes
      - ec2:DescribeVolumesModifications
      - ec2:DescribeVolumeStatus
    resources: ["*"]
  # The driver sets this tag from the chart's controller.k8sTagClusterId.
  - actions: [ec2:CopyVolumes, ec2:CreateVolume]
    resources: ["arn:${partition}:ec2:${region}:${account}:volume/*"]
    conditions: &marked
      StringEquals: {"aws:RequestTag/ebs.csi.aws.com/cluster-name": ["${cluster}"]}
  - actions: [ec2:CreateSnapshot]
    resources: ["arn:${partition}:ec2:${region}:*:snapshot/*"]
    conditions: *marked
  - actions: [ec2:CreateTags]
    resources: ["arn:${partition}:ec2:${region}:${account}:volume/*", "arn:${partition}:ec2:${region}:*:snapshot/*"]
    conditions:
      StringEquals: {"ec2:CreateAction": [CopyVolumes, CreateSnapshot, CreateVolume]}
  - actions:
      - ec2:AttachVolume
      - ec2:CopyVolumes
      - ec2:CreateSnapshot
      - ec2:DeleteVolume
      - ec2:DetachVolume
      - ec2:ModifyVolume
    resources: ["arn:${partition}:ec2:${region}:${account}:volume/*"]
    conditions: &owned
      StringEquals: {"ec2:ResourceTag/ebs.csi.aws.com/cluster-name": ["${cluster}"]}
  - actions: [ec2:CreateVolume, ec2:DeleteSnapshot, ec2:EnableFastSnapshotRestores, ec2:LockSnapshot]
    resources: ["arn:${partition}:ec2:${region}:*:snapshot/*"]
    conditions: *owned
  - actions: [ec2:CreateTags, ec2:DeleteTags]
    resources: ["arn:${partition}:ec2:${region}:${account}:volume/*"]
    conditions:
      <<: *owned
      "Null": {"aws:TagKeys": ["false"]}
      ForAllValues:StringNotEquals:
        "aws:TagKeys": [ebs.csi.aws.com/cluster, ebs.csi.aws.com/cluster-name, kubernetes.io/created-for/pvc/name]
  # The nodes of managed node groups.
  - actions: [ec2:AttachVolume, ec2:DetachVolume]
    resources: ["arn:${partition}:ec2:${region}:${account}:instance/*"]
    conditions:
      StringEquals: {"ec2:ResourceTag/eks:cluster-name": ["${cluster}"]}
  # Karpenter's nodes, and self-managed ones.
  - actions: [ec2:AttachVolume, ec2:DetachVolume]
    resources: ["arn:${partition}:ec2:${region}:${account}:instance/*"]
    conditions:
      StringEquals: {"ec2:ResourceTag/kubernetes.io/cluster/${cluster}": [owned]}
  - actions: [kms:Decrypt, kms:GenerateDataKeyWithoutPlaintext]
    resources: ["${kmsKeyArns}"]
  - actions: [kms:CreateGrant]
    resources: ["${kmsKeyArns}"]
    conditions:
      Bool: {"kms:GrantIsForAWSResource": ["true"]}
