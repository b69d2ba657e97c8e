summary: Sends container logs to CloudWatch Logs
namespace: kube-system
serviceAccounts:
  - name: aws-for-fluent-bit-sa
options:
  - name: retentionDays
    summary: How long the log group keeps events
    type: integer
    choices: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
    default: 90
    example: 30
aws:
  logGroup: {name: "/aws/eks/${cluster}/aws-fluentbit-logs"}
