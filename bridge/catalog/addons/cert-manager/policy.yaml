sources:
  - repository: https://github.com/cert-manager/website
    ref: 776e5dba56510fc9de84206b806b568447077f25
    path: content/docs/configuration/acme/dns01/route53.md
statements:
  - actions: [route53:ChangeResourceRecordSets, route53:ListResourceRecordSets]
    resources: ["arn:${partition}:route53:::hostedzone/${zones.id}"]
    conditions:
      ForAllValues:StringEquals: {"route53:ChangeResourceRecordSetsRecordTypes": [TXT]}
      ForAllValues:StringLike: {"route53:ChangeResourceRecordSetsNormalizedRecordNames": ["*.${zones.domain}"]}
  - when: zones.id
    actions: [route53:GetChange]
    resources: ["arn:${partition}:route53:::change/*"]
  - when: zones.id
    actions: [route53:ListHostedZonesByName]
    resources: ["*"]
