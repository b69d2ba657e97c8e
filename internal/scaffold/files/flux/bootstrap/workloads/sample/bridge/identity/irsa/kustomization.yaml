# Pod Identity needs no annotation, and so has no folder.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ServiceAccount}
    patch: |
      - op: add
        path: /metadata/annotations/eks.amazonaws.com~1role-arn
        value: ${default_iam_role_arn}
