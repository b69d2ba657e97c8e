sources:
  - repository: https://github.com/external-secrets/external-secrets
    ref: v2.9.0
    path: docs/provider/aws-secrets-manager.md
  - repository: https://github.com/external-secrets/external-secrets
    ref: v2.9.0
    path: docs/provider/aws-parameter-store.md
statements:
  - actions:
      - secretsmanager:DescribeSecret
      - secretsmanager:GetResourcePolicy
      - secretsmanager:GetSecretValue
      - secretsmanager:ListSecretVersionIds
    resources: ["${secretArns}"]
  # These take no resource. A batch still returns only the secrets allowed above.
  - when: secretArns
    actions: [secretsmanager:BatchGetSecretValue, secretsmanager:ListSecrets]
    resources: ["*"]
  - actions: [ssm:GetParameter, ssm:GetParameters, ssm:GetParametersByPath]
    resources: ["${parameterArns}"]
  - actions: [kms:Decrypt]
    resources: ["${kmsKeyArns}"]
