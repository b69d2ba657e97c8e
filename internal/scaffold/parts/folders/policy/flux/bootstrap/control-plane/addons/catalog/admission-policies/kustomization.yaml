# For each cluster with the label enable_admission_policies: "true".
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - sync.yaml
