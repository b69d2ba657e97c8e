sources:
  - repository: https://github.com/aws-controllers-k8s/apigatewayv2-controller
    ref: v1.4.1
    path: config/iam/recommended-policy-arn
