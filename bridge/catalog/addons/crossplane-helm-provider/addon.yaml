summary: Crossplane's provider for Helm releases
namespaceOf: crossplane
requires: [crossplane]
