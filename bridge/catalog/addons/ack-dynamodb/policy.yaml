sources:
  - repository: https://github.com/aws-controllers-k8s/dynamodb-controller
    ref: v1.9.2
    path: config/iam/recommended-policy-arn
