# For the cluster named dev alone. These beat its environment's.
resources:
  requests:
    cpu: 50m
