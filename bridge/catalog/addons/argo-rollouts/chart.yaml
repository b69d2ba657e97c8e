repository: https://argoproj.github.io/argo-helm
name: argo-rollouts
version: 2.41.0
checked:
  source: https://github.com/argoproj/argo-helm/tree/argo-rollouts-2.41.0/charts/argo-rollouts
  rendered: true
