# For clusters in the environment prod. These beat environments/default.
replicas: 2
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1
