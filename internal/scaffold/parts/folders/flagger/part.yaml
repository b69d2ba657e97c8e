engines: [flux]
addons: [flagger]
settings:
  - file: Pulumi.dev.yaml
    config: |
      # And in any other stack that has the sample, and is to have the canary.
      gitops-bridge:addons:
        flagger: true
      gitops-bridge:labels:
        enable_flagger_sample: "true"
