# Kargo takes an existing namespace only with this label.
apiVersion: v1
kind: Namespace
metadata:
  name: platform
  labels:
    kargo.akuity.io/project: "true"
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
---
apiVersion: kargo.akuity.io/v1alpha1
kind: Project
metadata:
  name: platform
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
---
apiVersion: kargo.akuity.io/v1alpha1
kind: ProjectConfig
metadata:
  name: platform
  namespace: platform
spec:
  # The two approvals are not listed, so a person must promote to each.
  # prod follows by itself, so that nobody needs the right to promote to it, which is also the right to skip them.
  promotionPolicies:
    - stageSelector: {name: dev-preview}
      autoPromotionEnabled: true
    - stageSelector: {name: dev}
      autoPromotionEnabled: true
    - stageSelector: {name: prod-preview}
      autoPromotionEnabled: true
    - stageSelector: {name: prod}
      autoPromotionEnabled: true
