summary: Argo Workflows with its server behind an Application Load Balancer
namespace: argo-workflows
prefix: argo_workflows
requires: [aws-load-balancer-controller]
excludes: [argo-workflows]
options:
  - name: hosts
    summary: Host names of the server
    type: domain
    list: true
    required: true
    example: [workflows.example.com]
    annotation: argo_workflows_hosts
