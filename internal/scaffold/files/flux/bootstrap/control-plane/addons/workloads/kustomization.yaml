# For each cluster whose stack has the role default and the repository workload.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - sample.yaml
