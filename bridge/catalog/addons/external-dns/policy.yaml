sources:
  - repository: https://github.com/kubernetes-sigs/external-dns
    ref: v0.21.0
    path: docs/tutorials/aws.md
statements:
  - actions: [route53:ChangeResourceRecordSets, route53:ListResourceRecordSets, route53:ListTagsForResources]
    resources: ["arn:${partition}:route53:::hostedzone/${zones.id}"]
  - actions: [route53:ListHostedZones]
    resources: ["*"]
