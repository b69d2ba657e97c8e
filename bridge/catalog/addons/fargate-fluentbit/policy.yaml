sources:
  - repository: https://github.com/aws-samples/amazon-eks-fluent-logging-examples
    ref: f9e0ee7be2e8c418407297e067826f5629e1a36f
    path: examples/fargate/cloudwatchlogs/permissions.json
statements:
  # The add-on's log group, and those that it makes below it, such as one for each namespace.
  - actions:
      - logs:CreateLogGroup
      - logs:CreateLogStream
      - logs:DescribeLogStreams
      - logs:PutLogEvents
      - logs:PutRetentionPolicy
    resources:
      - arn:${partition}:logs:${region}:${account}:log-group:${logGroupName}:*
      - arn:${partition}:logs:${region}:${account}:log-group:${logGroupName}/*
