config:
  aws:region: us-west-2
  gitops-bridge:network:
    cidr: 10.1.0.0/16
  # Before real use, pin the account, say who deploys, and close the API endpoint to all but them:
  # gitops-bridge:accountId: "123456789012"
  # gitops-bridge:cluster:
  #   deployers: [arn:aws:iam::123456789012:role/ci, arn:aws:iam::123456789012:role/platform]
  #   publicAccessCidrs: [203.0.113.0/24]
