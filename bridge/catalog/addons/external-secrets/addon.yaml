summary: Copies secrets from outside stores into Secrets
namespace: external-secrets
serviceAccounts:
  - name: external-secrets-sa
options:
  - name: secretArns
    summary: Secrets Manager secrets that it may read; * matches any text
    type: arn
    pattern: "^arn:[^:]+:secretsmanager:[^:]+:[^:]+:secret:.+$"
    list: true
    example: ["arn:aws:secretsmanager:us-west-2:123456789012:secret:shop/*"]
  - name: parameterArns
    summary: Parameter Store parameters that it may read; * matches any text
    type: arn
    pattern: "^arn:[^:]+:ssm:[^:]+:[^:]+:parameter/.+$"
    list: true
    example: ["arn:aws:ssm:us-west-2:123456789012:parameter/shop/*"]
  - name: kmsKeyArns
    summary: Customer managed keys that encrypt those secrets and parameters
    type: arn
    pattern: "^arn:[^:]+:kms:[^:]+:[^:]+:key/.+$"
    list: true
    example: ["arn:aws:kms:us-west-2:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab"]
