checked:
  source: https://github.com/crossplane-contrib/provider-kubernetes/tree/v1.2.1/package/crds
  rendered: true
