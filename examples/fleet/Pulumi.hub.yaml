config:
  aws:region: us-west-2
  fleet:accountId: "123456789012"
  fleet:network:
    cidr: 10.0.0.0/16
  fleet:cluster:
    deployers: [arn:aws:iam::123456789012:role/hub-deployer]
  fleet:gitops:
    mode: hub
    spokeAccounts: ["123456789012", "210987654321"]
    spokeDeployers:
      - arn:aws:iam::123456789012:role/deployer
      - arn:aws:iam::210987654321:role/deployer
