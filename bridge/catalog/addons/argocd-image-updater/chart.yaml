repository: https://argoproj.github.io/argo-helm
name: argocd-image-updater
version: 1.2.4
checked:
  source: https://github.com/argoproj/argo-helm/tree/argocd-image-updater-1.2.4/charts/argocd-image-updater
  rendered: true
wiring:
  serviceAccount:
    name: ${argocd_image_updater_service_account}
    annotations: ${irsa:argocd_image_updater_iam_role_arn}
  podAnnotations:
    gitops-bridge/identity: ${aws_identity}
    gitops-bridge/role: ${argocd_image_updater_iam_role_arn}
