# For each cluster with the label enable_flagger_sample: "true".
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - sync.yaml
