summary: Mounts secrets from outside stores as volumes
namespace: kube-system
