summary: Lets the Secrets Store CSI driver read Secrets Manager and Parameter Store, with each pod's own role
namespace: kube-system
requires: [secrets-store-csi-driver]
