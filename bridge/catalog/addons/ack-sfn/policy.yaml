sources:
  - repository: https://github.com/aws-controllers-k8s/sfn-controller
    ref: v1.4.2
    path: config/iam/recommended-policy-arn
  - repository: https://github.com/aws-controllers-k8s/sfn-controller
    ref: v1.4.2
    path: config/iam/additional-policy
statements:
  - actions: [iam:PassRole]
    resources: ["${passRoleArns}"]
    conditions:
      StringEquals: {"iam:PassedToService": [states.amazonaws.com]}
