# A spoke in another account and region. Its endpoint is private, so on AWS the hub and the deployer need a route to its VPC.
config:
  aws:region: eu-west-1
  fleet:accountId: "210987654321"
  fleet:network:
    cidr: 10.2.0.0/16
  fleet:cluster:
    deployers: [arn:aws:iam::210987654321:role/deployer]
    publicEndpoint: false
  fleet:roles:
    default: {namespace: shop, serviceAccount: app}
  fleet:gitops:
    mode: spoke
    hub: {stack: acme/fleet/hub}
