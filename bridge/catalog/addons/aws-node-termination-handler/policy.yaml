sources:
  - repository: https://github.com/aws/aws-node-termination-handler
    ref: v1.25.6
    path: README.md
statements:
  - actions: [autoscaling:DescribeAutoScalingInstances, autoscaling:DescribeTags, ec2:DescribeInstances]
    resources: ["*"]
  - actions: [autoscaling:CompleteLifecycleAction]
    resources: ["arn:${partition}:autoscaling:${region}:${account}:autoScalingGroup:*"]
    conditions:
      StringEquals: {"aws:ResourceTag/kubernetes.io/cluster/${cluster}": [owned]}
  - actions: [sqs:DeleteMessage, sqs:ReceiveMessage]
    resources: ["arn:${partition}:sqs:${region}:${account}:${queueName}"]
