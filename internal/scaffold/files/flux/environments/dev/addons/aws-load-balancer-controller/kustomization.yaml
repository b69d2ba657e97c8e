# Flux reads values.yaml only through this file.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: aws-load-balancer-controller-values
    behavior: merge
    files: [environment.yaml=values.yaml]
