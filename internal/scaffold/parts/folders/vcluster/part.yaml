addons: [kyverno]
settings:
  - file: Pulumi.dev.yaml
    config: |
      # Or in any other stack whose cluster runs both Argo CD and vClusters.
      gitops-bridge:addons:
        kyverno: true
next:
  - label each namespace that may hold vClusters, as in `kubectl label namespace shop gitops-bridge/vcluster-team=shop gitops-bridge/vcluster-env=preview`
