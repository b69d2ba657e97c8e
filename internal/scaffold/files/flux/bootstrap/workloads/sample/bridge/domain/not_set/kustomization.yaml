# Without a base domain there is no host, and so no Ingress.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Ingress, name: sample}
    patch: |
      $patch: delete
      kind: Ingress
      metadata: {name: sample}
