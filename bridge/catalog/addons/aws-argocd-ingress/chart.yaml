repository: https://argoproj.github.io/argo-helm
name: argo-cd
version: 9.7.1
release: argo-cd
checked:
  source: https://github.com/argoproj/argo-helm/tree/argo-cd-9.7.1/charts/argo-cd
  rendered: true
  note: Rendered without its redis-ha dependency, which is off.
wiring:
  global:
    domain: ${argocd_domain}
  server:
    ingress:
      enabled: true
