# Its makers list no actions. These are the part of AmazonEC2ContainerRegistryReadOnly that its client's calls need:
# listing tags, and reading manifests and image configurations.
sources:
  - repository: https://github.com/argoproj-labs/argocd-image-updater
    ref: v1.2.2
    path: registry-scanner/pkg/registry/client.go
  - repository: https://github.com/awsdocs/amazon-ecr-user-guide
    ref: 8f2dbe9266f0999ac2fe428834588c18657e7e36
    path: doc_source/security-iam-awsmanpol.md
statements:
  - actions: [ecr:BatchCheckLayerAvailability, ecr:BatchGetImage, ecr:GetDownloadUrlForLayer, ecr:ListImages]
    resources: ["${repositoryArns}"]
  # This takes no resource. The token opens only the repositories above.
  - when: repositoryArns
    actions: [ecr:GetAuthorizationToken]
    resources: ["*"]
