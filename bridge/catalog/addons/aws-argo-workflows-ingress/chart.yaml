repository: https://argoproj.github.io/argo-helm
name: argo-workflows
version: 1.0.18
release: argo-workflows
checked:
  source: https://github.com/argoproj/argo-helm/tree/argo-workflows-1.0.18/charts/argo-workflows
  rendered: true
wiring:
  server:
    ingress:
      enabled: true
      hosts: ${list:argo_workflows_hosts}
