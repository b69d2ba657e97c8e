config:
  aws:region: us-west-2
