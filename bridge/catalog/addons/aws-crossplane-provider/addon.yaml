summary: Crossplane's community provider for AWS
namespaceOf: crossplane
prefix: aws_crossplane
requires: [crossplane]
serviceAccounts:
  # The Upbound provider has provider-aws, and a service account takes one role.
  - name: provider-aws-community
options:
  - name: policyArns
    summary: Managed policies that say what the provider may manage
    type: policyArn
    list: true
    required: true
    example: ["arn:aws:iam::aws:policy/AmazonSQSFullAccess"]
