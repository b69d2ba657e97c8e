sources:
  - repository: https://github.com/kubernetes/autoscaler
    ref: cluster-autoscaler-1.35.0
    path: cluster-autoscaler/cloudprovider/aws/README.md
statements:
  - actions:
      - autoscaling:DescribeAutoScalingGroups
      - autoscaling:DescribeAutoScalingInstances
      - autoscaling:DescribeLaunchConfigurations
      - autoscaling:DescribeScalingActivities
      - ec2:DescribeImages
      - ec2:DescribeInstanceTypes
      - ec2:DescribeLaunchTemplateVersions
      - ec2:GetInstanceTypesFromInstanceRequirements
    resources: ["*"]
  - actions: [eks:DescribeNodegroup]
    resources: ["arn:${partition}:eks:${region}:${account}:nodegroup/${cluster}/*"]
  # EKS puts this tag on the Auto Scaling group of each managed node group.
  - actions: [autoscaling:SetDesiredCapacity, autoscaling:TerminateInstanceInAutoScalingGroup]
    resources: ["arn:${partition}:autoscaling:${region}:${account}:autoScalingGroup:*"]
    conditions:
      StringEquals: {"aws:ResourceTag/kubernetes.io/cluster/${cluster}": [owned]}
