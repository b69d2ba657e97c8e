summary: Resource metrics for autoscalers and kubectl top
namespace: kube-system
