checked:
  source: https://docs.aws.amazon.com/eks/latest/userguide/fargate-logging.html
  rendered: true
resourceWiring:
  region: ${aws_region}
  logGroupName: ${fargate_fluentbit_log_group_name}
  logStreamPrefix: ${fargate_fluentbit_log_stream_prefix}
