# Settings of the stack dev-esc:
#   pulumi env init platform/dev-esc --file secrets/esc/platform/dev-esc.yaml
values:
  pulumiConfig:
    gitops-bridge:network:
      cidr: 10.3.0.0/16
    gitops-bridge:tags:
      Owner: platform
