addons: [pulumi-kubernetes-operator, argocd]
settings:
  - file: Pulumi.management.yaml
    config: |
      # The one cluster that runs the operator. Make it at a terminal.
      aws:region: us-west-2
      gitops-bridge:environment: prod
      gitops-bridge:network: {cidr: 10.2.0.0/16}
      gitops-bridge:addons:
        pulumi-kubernetes-operator: true
        argocd: true  # Loads the health check.
      gitops-bridge:roles:
        pulumi:
          namespace: pulumi-stacks
          serviceAccount: pulumi
          # Your own policy: all that the stacks build, the state bucket and its key.
          policyArns: [arn:aws:iam::123456789012:policy/platform-deployer]
      gitops-bridge:labels:
        pulumi_stacks: repository  # A folder of operator/stacks.
      gitops-bridge:annotations:
        pulumi_backend: s3://example-state?region=us-west-2
        pulumi_secrets_provider: awskms://alias/pulumi?region=us-west-2
        pulumi_workspace_image: 123456789012.dkr.ecr.us-west-2.amazonaws.com/pulumi-workspace:1
  - file: Pulumi.dev.yaml
    config: &handover |
      gitops-bridge:cluster:
        deployers:
          - arn:aws:iam::123456789012:role/platform  # Whoever deploys it now.
          - arn:aws:iam::123456789012:role/pulumi  # The annotation pulumi_iam_role_arn of management.
  - file: Pulumi.prod.yaml
    config: *handover
next:
  - build and push operator/Dockerfile, and make the Secret git in pulumi-stacks as operator/secrets.example.yaml shows
  - run `pulumi up` on dev and prod at a terminal once more, so that they trust the operator's role
