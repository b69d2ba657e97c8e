summary: Argo CD, managing its own installation from Git, behind an Application Load Balancer
namespaceOf: gitops
prefix: argocd
requires: [aws-load-balancer-controller]
excludes: [argocd, aws-argocd]
options:
  - name: domain
    summary: Host name of the server
    type: domain
    required: true
    example: argocd.example.com
    annotation: argocd_domain
