# Kustomize does not know a Rollout's fields, so the labels and names here are the final ones.
- op: replace
  path: /apiVersion
  value: argoproj.io/v1alpha1
- op: replace
  path: /kind
  value: Rollout
- op: replace
  path: /spec/selector/matchLabels/app.kubernetes.io~1name
  value: canary-sample
- op: replace
  path: /spec/template/metadata/labels/app.kubernetes.io~1name
  value: canary-sample
- op: add
  path: /spec/strategy
  value:
    canary:
      canaryService: canary-sample-next
      # A weight is a share of the pods, of which the new version gets at least one.
      steps:
        - setWeight: 25
        - analysis: &analysis
            templates:
              - templateName: canary-sample-answers
            args:
              - name: namespace
                valueFrom:
                  fieldRef: {fieldPath: metadata.namespace}
        - setWeight: 50
        - pause: {duration: 2m}
        - analysis: *analysis
