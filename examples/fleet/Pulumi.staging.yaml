# A spoke beside the hub, whose pods get their roles through Pod Identity.
config:
  aws:region: us-west-2
  fleet:accountId: "123456789012"
  fleet:identity: pod-identity
  fleet:network:
    cidr: 10.1.0.0/16
  fleet:cluster:
    deployers: [arn:aws:iam::123456789012:role/deployer]
  fleet:roles:
    default: {namespace: shop, serviceAccount: app}
  fleet:gitops:
    mode: spoke
    hub: {stack: acme/fleet/hub}
