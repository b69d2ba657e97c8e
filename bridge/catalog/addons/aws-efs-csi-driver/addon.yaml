summary: Persistent volumes on EFS
namespace: kube-system
serviceAccounts:
  - {key: controller, name: efs-csi-controller-sa}
  - {key: node, name: efs-csi-node-sa}
