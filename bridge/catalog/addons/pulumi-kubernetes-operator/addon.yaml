summary: Runs Pulumi stacks from Kubernetes objects
namespace: pulumi-kubernetes-operator
