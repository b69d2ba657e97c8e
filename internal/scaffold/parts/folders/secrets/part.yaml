addons: [external-secrets]
settings:
  - file: Pulumi.dev.yaml
    config: |
      # And in any other stack that is to have the stores.
      gitops-bridge:addons:
        external-secrets:
          secretArns: ["arn:aws:secretsmanager:us-west-2:123456789012:secret:shop/*"]
      gitops-bridge:annotations:
        esc_organization: example  # Leave this out to do without Pulumi ESC.
next:
  - make the Secrets Manager secret shop/sample, as JSON with the key password
  - for ESC, make the two environments in secrets/esc, and the Secret that secrets/esc-token.example.yaml shows
