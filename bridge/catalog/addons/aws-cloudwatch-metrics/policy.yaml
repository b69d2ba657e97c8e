sources:
  - repository: https://github.com/iann0036/iam-dataset
    ref: 2073fa52ac008a45477aa0b1b4580cd99135bf60
    path: aws/managedpolicies/CloudWatchAgentServerPolicy.json
statements:
  # The part of AWS's policy for the agent that Container Insights uses. Its metrics travel as log events.
  - actions:
      - logs:CreateLogGroup
      - logs:CreateLogStream
      - logs:DescribeLogStreams
      - logs:PutLogEvents
      - logs:PutRetentionPolicy
    resources: ["arn:${partition}:logs:${region}:${account}:log-group:/aws/containerinsights/${cluster}/*"]
  - actions: [cloudwatch:PutMetricData, ec2:DescribeTags, ec2:DescribeVolumes, logs:DescribeLogGroups]
    resources: ["*"]
    conditions:
      StringEquals: {"aws:RequestedRegion": ["${region}"]}
