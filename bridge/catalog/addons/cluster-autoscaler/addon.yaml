summary: Resizes managed node groups to fit pending pods
namespace: kube-system
serviceAccounts:
  - name: cluster-autoscaler-sa
resizesNodeGroups: true
