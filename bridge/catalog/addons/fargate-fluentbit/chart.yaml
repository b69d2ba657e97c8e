checked:
  source: https://github.com/awsdocs/amazon-eks-user-guide/blob/4d52b4d0/latest/ug/nodes/fargate-logging.adoc
  rendered: true
resourceWiring:
  region: ${aws_region}
  logGroupName: ${fargate_fluentbit_log_group_name}
  logStreamPrefix: ${fargate_fluentbit_log_stream_prefix}
