summary: Sends Container Insights metrics to CloudWatch
namespace: amazon-cloudwatch
serviceAccounts:
  - name: aws-cloudwatch-metrics
