summary: Argo CD, managing its own installation from Git
namespaceOf: gitops
excludes: [aws-argocd, aws-argocd-ingress]
