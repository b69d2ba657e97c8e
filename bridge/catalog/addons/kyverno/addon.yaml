summary: Admission policies written as Kubernetes objects
namespace: kyverno
