repository: https://argoproj.github.io/argo-helm
name: argo-events
version: 2.4.22
checked:
  source: https://github.com/argoproj/argo-helm/tree/argo-events-2.4.22/charts/argo-events
  rendered: true
