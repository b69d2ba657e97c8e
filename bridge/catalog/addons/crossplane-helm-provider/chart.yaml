checked:
  source: https://github.com/crossplane-contrib/provider-helm/tree/v1.4.0/package/crds
  rendered: true
