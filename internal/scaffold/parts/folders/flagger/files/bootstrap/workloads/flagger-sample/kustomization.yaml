# The sample's Deployment, released by Flagger. Under its own names and label, it runs beside the sample.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namePrefix: canary-
resources:
  - ../sample/base
  - canary.yaml
patches:
  - target: {kind: Deployment, name: sample}
    patch: |
      - op: replace
        path: /spec/selector/matchLabels/app.kubernetes.io~1name
        value: canary-sample
      - op: replace
        path: /spec/template/metadata/labels/app.kubernetes.io~1name
        value: canary-sample
      - op: replace
        path: /spec/template/spec/serviceAccountName
        value: ${quote}${default_service_account}${quote}
      # Flagger scales this Deployment to zero between releases, and Flux would undo that.
      - op: remove
        path: /spec/replicas
  # The pods that serve are those of Flagger's copy.
  - target: {kind: PodDisruptionBudget, name: sample}
    patch: |
      - op: replace
        path: /spec/selector/matchLabels/app.kubernetes.io~1name
        value: canary-sample-primary
  - target: {kind: Ingress, name: sample}
    patch: |
      - op: replace
        path: /spec/rules/0/host
        value: canary-sample.${base_domain}
      - op: replace
        path: /spec/rules/0/http/paths/0/backend/service/name
        value: canary-sample
  # Flagger makes the Services, and the sample has the service account.
  - target: {kind: Service|ServiceAccount}
    patch: |
      $patch: delete
      kind: Any
      metadata: {name: any}
