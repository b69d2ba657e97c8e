repository: oci://ghcr.io/pulumi/helm-charts
name: pulumi-kubernetes-operator
version: 2.9.0
checked:
  source: https://github.com/pulumi/pulumi-kubernetes-operator/tree/pulumi-kubernetes-operator-2.9.0/deploy/helm/pulumi-operator
  rendered: true
