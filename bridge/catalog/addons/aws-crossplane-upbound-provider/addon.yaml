summary: Crossplane's Upbound family of providers for AWS
namespaceOf: crossplane
prefix: aws_upbound_crossplane
requires: [crossplane]
serviceAccounts:
  - name: provider-aws
options:
  - name: policyArns
    summary: Managed policies that say what the provider may manage
    type: policyArn
    list: true
    required: true
    example: ["arn:aws:iam::aws:policy/AmazonSQSFullAccess"]
