summary: Persistent volumes on FSx for Lustre
namespace: kube-system
serviceAccounts:
  - {key: controller, name: aws-fsx-csi-controller-sa}
  - {key: node, name: aws-fsx-csi-node-sa}
options:
  - name: buckets
    summary: S3 buckets that file systems may import from and export to
    type: bucket
    list: true
    example: [example-datasets]
