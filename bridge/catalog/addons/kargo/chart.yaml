repository: oci://ghcr.io/akuity/kargo-charts
name: kargo
version: 1.11.2
checked:
  source: https://github.com/akuity/kargo/tree/v1.11.2/charts/kargo
  rendered: true
  note: The release process sets the version, which the tagged source lacks.
wiring:
  controller:
    argocd:
      namespace: ${argocd_namespace}
