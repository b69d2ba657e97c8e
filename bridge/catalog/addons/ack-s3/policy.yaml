sources:
  - repository: https://github.com/aws-controllers-k8s/s3-controller
    ref: v1.10.0
    path: config/iam/recommended-policy-arn
  - repository: https://github.com/aws-controllers-k8s/s3-controller
    ref: v1.10.0
    path: config/iam/recommended-inline-policy
statements:
  - actions: [iam:PassRole]
    resources: ["${passRoleArns}"]
    conditions:
      StringEquals: {"iam:PassedToService": [s3.amazonaws.com]}
