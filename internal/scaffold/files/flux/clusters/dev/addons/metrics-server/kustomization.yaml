# Flux reads values.yaml only through this file.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: metrics-server-values
    behavior: merge
    files: [cluster.yaml=values.yaml]
