sources:
  - repository: https://github.com/aws/karpenter-provider-aws
    ref: v1.14.1
    path: website/content/en/preview/getting-started/getting-started-with-karpenter/cloudformation.yaml
statements:
  # What a launch refers to. It may belong to another account.
  - actions: [ec2:RunInstances, ec2:CreateFleet]
    resources:
      - arn:${partition}:ec2:${region}::image/*
      - arn:${partition}:ec2:${region}::snapshot/*
      - arn:${partition}:ec2:${region}:*:security-group/*
      - arn:${partition}:ec2:${region}:*:subnet/*
      - arn:${partition}:ec2:${region}:*:capacity-reservation/*
      - arn:${partition}:ec2:${region}:*:placement-group/*
  # What a launch creates must be marked as this cluster's.
  - actions: [ec2:RunInstances, ec2:CreateFleet, ec2:CreateLaunchTemplate]
    resources:
      - arn:${partition}:ec2:${region}:*:fleet/*
      - arn:${partition}:ec2:${region}:*:instance/*
      - arn:${partition}:ec2:${region}:*:volume/*
      - arn:${partition}:ec2:${region}:*:network-interface/*
      - arn:${partition}:ec2:${region}:*:launch-template/*
      - arn:${partition}:ec2:${region}:*:spot-instances-request/*
    conditions:
      StringEquals:
        "aws:RequestTag/kubernetes.io/cluster/${cluster}": [owned]
        "aws:RequestTag/eks:eks-cluster-name": ["${cluster}"]
      StringLike: {"aws:RequestTag/karpenter.sh/nodepool": ["*"]}
  - actions: [ec2:CreateTags]
    resources:
      - arn:${partition}:ec2:${region}:*:fleet/*
      - arn:${partition}:ec2:${region}:*:instance/*
      - arn:${partition}:ec2:${region}:*:volume/*
      - arn:${partition}:ec2:${region}:*:network-interface/*
      - arn:${partition}:ec2:${region}:*:launch-template/*
      - arn:${partition}:ec2:${region}:*:spot-instances-request/*
    conditions:
      StringEquals:
        "aws:RequestTag/kubernetes.io/cluster/${cluster}": [owned]
        "aws:RequestTag/eks:eks-cluster-name": ["${cluster}"]
        "ec2:CreateAction": [RunInstances, CreateFleet, CreateLaunchTemplate]
      StringLike: {"aws:RequestTag/karpenter.sh/nodepool": ["*"]}
  # Only what carries that mark can be used, relabelled or deleted.
  - actions: [ec2:RunInstances, ec2:CreateFleet, ec2:DeleteLaunchTemplate]
    resources: ["arn:${partition}:ec2:${region}:*:launch-template/*"]
    conditions: &owned
      StringEquals: {"aws:ResourceTag/kubernetes.io/cluster/${cluster}": [owned]}
      StringLike: {"aws:ResourceTag/karpenter.sh/nodepool": ["*"]}
  - actions: [ec2:TerminateInstances]
    resources: ["arn:${partition}:ec2:${region}:*:instance/*"]
    conditions: *owned
  - actions: [ec2:CreateTags]
    resources: ["arn:${partition}:ec2:${region}:*:instance/*"]
    conditions:
      <<: *owned
      StringEqualsIfExists: {"aws:RequestTag/eks:eks-cluster-name": ["${cluster}"]}
      ForAllValues:StringEquals: {"aws:TagKeys": ["eks:eks-cluster-name", karpenter.sh/nodeclaim, Name]}
  - actions: [iam:PassRole]
    resources: ["arn:${partition}:iam::${account}:role/${nodeRoleName}"]
    conditions:
      StringEquals: {"iam:PassedToService": [ec2.amazonaws.com, ec2.amazonaws.com.cn]}
  # For a node class that names the role in place of our instance profile.
  - actions: [iam:CreateInstanceProfile]
    resources: ["arn:${partition}:iam::${account}:instance-profile/*"]
    conditions:
      StringEquals: &profileRequest
        "aws:RequestTag/kubernetes.io/cluster/${cluster}": [owned]
        "aws:RequestTag/eks:eks-cluster-name": ["${cluster}"]
        "aws:RequestTag/topology.kubernetes.io/region": ["${region}"]
      StringLike: {"aws:RequestTag/karpenter.k8s.aws/ec2nodeclass": ["*"]}
  - actions: [iam:AddRoleToInstanceProfile, iam:RemoveRoleFromInstanceProfile, iam:DeleteInstanceProfile]
    resources: ["arn:${partition}:iam::${account}:instance-profile/*"]
    conditions:
      StringEquals: &profileOwned
        "aws:ResourceTag/kubernetes.io/cluster/${cluster}": [owned]
        "aws:ResourceTag/topology.kubernetes.io/region": ["${region}"]
      StringLike: {"aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass": ["*"]}
  - actions: [iam:TagInstanceProfile]
    resources: ["arn:${partition}:iam::${account}:instance-profile/*"]
    conditions:
      StringEquals:
        <<: [*profileRequest, *profileOwned]
      StringLike:
        "aws:RequestTag/karpenter.k8s.aws/ec2nodeclass": ["*"]
        "aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass": ["*"]
  - actions: [iam:GetInstanceProfile]
    resources: ["arn:${partition}:iam::${account}:instance-profile/*"]
  # EC2 makes the Spot role with the credentials of an account's first Spot launch. It is account-wide, so no stack
  # can own it. AWS's own AmazonEKSComputePolicy does the same.
  - actions: [iam:CreateServiceLinkedRole]
    resources: ["arn:${partition}:iam::${account}:role/aws-service-role/spot.amazonaws.com/AWSServiceRoleForEC2Spot"]
    conditions:
      StringEquals: {"iam:AWSServiceName": [spot.amazonaws.com]}
  - actions: [sqs:DeleteMessage, sqs:GetQueueUrl, sqs:ReceiveMessage]
    resources: ["arn:${partition}:sqs:${region}:${account}:${queueName}"]
  - actions: [eks:DescribeCluster]
    resources: ["arn:${partition}:eks:${region}:${account}:cluster/${cluster}"]
  - actions: [arc-zonal-shift:GetManagedResource]
    resources: ["*"]
    conditions:
      StringEquals:
        "arc-zonal-shift:ResourceIdentifier": ["arn:${partition}:eks:${region}:${account}:cluster/${cluster}"]
  - actions:
      - ec2:DescribeCapacityReservations
      - ec2:DescribeImages
      - ec2:DescribeInstances
      - ec2:DescribeInstanceStatus
      - ec2:DescribeInstanceTypeOfferings
      - ec2:DescribeInstanceTypes
      - ec2:DescribeLaunchTemplates
      - ec2:DescribePlacementGroups
      - ec2:DescribeSecurityGroups
      - ec2:DescribeSpotPriceHistory
      - ec2:DescribeSubnets
    resources: ["*"]
    conditions:
      StringEquals: {"aws:RequestedRegion": ["${region}"]}
  - actions: [ssm:GetParameter]
    resources: ["arn:${partition}:ssm:${region}::parameter/aws/service/*"]
  - actions: [iam:ListInstanceProfiles, pricing:GetProducts]
    resources: ["*"]
