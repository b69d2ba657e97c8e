# The accelerated EKS machine images come with both.
driver:
  enabled: false
toolkit:
  enabled: false
node-feature-discovery:
  # Argo CD runs a delete hook even when it keeps the resources, so a lost cluster Secret would strip the nodes' labels.
  postDeleteCleanup: false
