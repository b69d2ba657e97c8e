# Fargate looks for exactly this namespace, label and ConfigMap.
apiVersion: v1
kind: Namespace
metadata:
  name: aws-observability
  labels:
    aws-observability: enabled
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: aws-logging
  namespace: aws-observability
data:
  output.conf: |
    [OUTPUT]
        Name cloudwatch_logs
        Match *
        region {{ .Values.region }}
        log_group_name {{ .Values.logGroupName }}
        log_stream_prefix {{ .Values.logStreamPrefix }}
        auto_create_group false
