sources:
  - repository: https://github.com/aws-controllers-k8s/eventbridge-controller
    ref: v1.5.1
    path: config/iam/recommended-policy-arn
