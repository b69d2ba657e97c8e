repository: https://aws.github.io/eks-charts
name: aws-cloudwatch-metrics
version: 0.0.11
checked:
  source: https://github.com/aws/eks-charts/tree/v0.0.242/stable/aws-cloudwatch-metrics
  rendered: true
wiring:
  clusterName: ${aws_cluster_name}
  serviceAccount:
    name: ${aws_cloudwatch_metrics_service_account}
    annotations: ${irsa:aws_cloudwatch_metrics_iam_role_arn}
