cloudWatchLogs:
  # Pulumi makes the group, with a retention.
  autoCreateGroup: false
# Collect from tainted nodes too.
tolerations:
  - operator: Exists
