engines: [argocd, flux]
next:
  - check repoUrl and owner in backstage/template.yaml, then register that file in Backstage's catalog
