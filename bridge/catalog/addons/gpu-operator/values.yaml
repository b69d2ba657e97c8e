# The accelerated EKS machine images come with both.
driver:
  enabled: false
toolkit:
  enabled: false
