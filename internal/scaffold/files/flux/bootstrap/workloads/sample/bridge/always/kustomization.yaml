apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - namespace.yaml
patches:
  # Without ${quote}, a name such as 007 would become a number.
  - target: {kind: ServiceAccount, name: sample}
    patch: |
      - op: replace
        path: /metadata/name
        value: ${quote}${default_service_account}${quote}
  - target: {kind: Ingress, name: sample}
    patch: |
      - op: replace
        path: /spec/rules/0/host
        value: sample.${base_domain}
