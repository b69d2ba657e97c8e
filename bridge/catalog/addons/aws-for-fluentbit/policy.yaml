sources:
  - repository: https://github.com/fluent/fluent-bit-docs
    ref: f92ae08080ee108c2d1a2969f9d7e3d3b4c35950
    path: pipeline/outputs/cloudwatch.md
statements:
  # The add-on's log group, and those that it makes below it, such as one for each namespace.
  - actions: [logs:CreateLogGroup, logs:CreateLogStream, logs:PutLogEvents, logs:PutRetentionPolicy]
    resources:
      - arn:${partition}:logs:${region}:${account}:log-group:${logGroupName}:*
      - arn:${partition}:logs:${region}:${account}:log-group:${logGroupName}/*
