# Turns the sample's Deployment into a Rollout. Under its own names and label, it runs beside the sample.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
namePrefix: canary-
labels:
  - pairs:
      app.kubernetes.io/name: canary-sample
    includeSelectors: true
resources:
  - analysis.yaml
patches:
  - target: {kind: Deployment, name: sample}
    path: rollout.patch.yaml
  - target: {kind: ServiceAccount}
    patch: |
      $patch: delete
      kind: ServiceAccount
      metadata: {name: any}
