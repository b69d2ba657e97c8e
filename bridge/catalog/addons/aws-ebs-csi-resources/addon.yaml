summary: The default StorageClass, for aws-ebs-csi-driver or the EKS add-on of that name
namespace: kube-system
