package: xpkg.crossplane.io/crossplane-contrib/provider-kubernetes:v1.2.1
# What the provider may do in this cluster. For CRDs, roles or namespaces it needs more, up to cluster-admin.
clusterRole: edit
serviceAccount:
  name: provider-kubernetes
  annotations: {}
