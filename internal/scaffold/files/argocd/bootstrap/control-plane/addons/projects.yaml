# The wave puts the projects before the ApplicationSets, which generate nothing for a project that is missing.
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: platform
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  description: Add-ons, which may install anything anywhere
  sourceRepos: ["*"]
  destinations:
    - server: "*"
      namespace: "*"
  clusterResourceWhitelist:
    - group: "*"
      kind: "*"
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata:
  name: shop
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  description: The shop team's workloads, in the team's namespace
  # The repository comes from the bridge. Name it here if the team may write Applications of its own.
  sourceRepos: ["*"]
  destinations:
    # Keep this equal to roles.default.namespace in Pulumi.yaml.
    - server: "*"
      namespace: shop
  # For CreateNamespace. Empty the list once the namespace exists on every cluster.
  clusterResourceWhitelist:
    - group: ""
      kind: Namespace
  # Limits are for the platform to set.
  namespaceResourceBlacklist:
    - group: ""
      kind: ResourceQuota
    - group: ""
      kind: LimitRange
