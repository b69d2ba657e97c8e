summary: Manages outside resources as Kubernetes objects
namespace: crossplane-system
