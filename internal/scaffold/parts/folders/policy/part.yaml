engines: [argocd, flux]
settings:
  - file: Pulumi.dev.yaml
    config: |
      # And in any other stack that is to enforce them.
      gitops-bridge:labels:
        enable_admission_policies: "true"
next:
  - label each namespace of your own that needs the node, as in `kubectl label namespace NAME gitops-bridge/admission=exempt`
