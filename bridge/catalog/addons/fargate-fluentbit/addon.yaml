summary: Sends the logs of Fargate pods to CloudWatch Logs
namespace: aws-observability
# Fargate reads its logging settings from this namespace only.
fixedNamespace: true
options:
  - name: retentionDays
    summary: How long the log group keeps events
    type: integer
    choices: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
    default: 90
    example: 30
  - name: logStreamPrefix
    summary: Start of each log stream's name
    type: text
    pattern: "^[A-Za-z][A-Za-z0-9_./-]{0,127}$"
    default: fargate-logs-
    example: pods-
    annotation: fargate_fluentbit_log_stream_prefix
aws:
  logGroup: {name: "/aws/eks/${cluster}/fargate-fluentbit-logs"}
  # Fargate writes with the profile's pod execution role, which the profile's owner attaches this to.
  managedPolicy: true
