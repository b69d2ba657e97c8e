summary: Argo CD, managing its own installation from Git, with an IAM role
namespaceOf: gitops
prefix: argocd
excludes: [argocd, aws-argocd-ingress]
serviceAccounts:
  - {key: controller, name: argocd-application-controller}
  - {key: server, name: argocd-server}
  - {key: applicationset, name: argocd-applicationset-controller}
