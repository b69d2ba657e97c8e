summary: Crossplane's provider for Kubernetes objects
namespaceOf: crossplane
requires: [crossplane]
