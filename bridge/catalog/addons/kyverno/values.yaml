webhooksCleanup:
  # Argo CD runs a delete hook even when it keeps the resources, so a lost cluster Secret would stop Kyverno.
  enabled: false
