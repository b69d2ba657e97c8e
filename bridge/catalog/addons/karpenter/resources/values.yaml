# From the bridge.
clusterName: ""
instanceProfile: ""

# Karpenter replaces every node when this changes, so it names a release rather than latest.
amiAlias: al2023@v20260724
diskSize: 50Gi
architectures: [amd64]
capacityTypes: [on-demand]
instanceCategories: [c, m, r]
# The most that the pool may hold.
limits:
  cpu: "100"
consolidateAfter: 5m
