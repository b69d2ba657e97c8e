summary: Scales CoreDNS with the size of the cluster
namespace: kube-system
