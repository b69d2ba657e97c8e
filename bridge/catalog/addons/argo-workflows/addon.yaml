summary: Runs container workflows
namespace: argo-workflows
excludes: [aws-argo-workflows-ingress]
