sources:
  - repository: https://github.com/aws-controllers-k8s/rds-controller
    ref: v1.11.1
    path: config/iam/recommended-policy-arn
