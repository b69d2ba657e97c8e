summary: Commits new image tags for Argo CD's Applications, on the cluster where Argo CD runs
namespaceOf: gitops
serviceAccounts:
  - name: argocd-image-updater
options:
  - name: repositoryArns
    summary: ECR repositories of the cluster's region that it may read; * matches any text
    type: arn
    pattern: "^arn:[^:]+:ecr:[^:]+:[^:]+:repository/.+$"
    list: true
    example: ["arn:aws:ecr:us-west-2:123456789012:repository/shop/*"]
