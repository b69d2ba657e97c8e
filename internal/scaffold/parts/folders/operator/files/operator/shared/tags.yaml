# The programRef Stacks read this by configRef, when their next workspace starts. An edit alone starts no run.
apiVersion: v1
kind: ConfigMap
metadata:
  name: tags
data:
  tags.json: |
    {"Owner": "platform"}
