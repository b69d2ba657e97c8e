image:
  # Keep the minor version equal to the cluster's.
  tag: v1.35.0
extraArgs:
  balance-similar-node-groups: true
