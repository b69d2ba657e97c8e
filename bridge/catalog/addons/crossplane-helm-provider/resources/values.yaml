package: xpkg.crossplane.io/crossplane-contrib/provider-helm:v1.4.0
# What the provider may do in this cluster. For CRDs, roles or namespaces it needs more, up to cluster-admin.
clusterRole: edit
serviceAccount:
  name: provider-helm
  annotations: {}
