statements:
  - actions: [logs:CreateLogStream, logs:DescribeLogStreams, logs:PutLogEvents]
    resources: ["arn:${partition}:logs:${region}:${account}:log-group:${logGroupName}:*"]
