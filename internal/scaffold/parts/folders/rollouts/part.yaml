addons: [argo-rollouts]
settings:
  - file: Pulumi.dev.yaml
    config: |
      # And in any other stack that is to have the canary.
      gitops-bridge:addons:
        argo-rollouts: true
