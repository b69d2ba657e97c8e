summary: Storage classes for EBS volumes
namespace: kube-system
