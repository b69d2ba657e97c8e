sources:
  - repository: https://github.com/aws-controllers-k8s/prometheusservice-controller
    ref: v1.4.3
    path: config/iam/recommended-inline-policy
statements:
  - actions:
      - aps:*
      - logs:CreateLogDelivery
      - logs:DescribeLogGroups
      - logs:DescribeResourcePolicies
      - logs:PutResourcePolicy
    resources: ["*"]
    conditions:
      StringEquals: {"aws:RequestedRegion": ["${region}"]}
