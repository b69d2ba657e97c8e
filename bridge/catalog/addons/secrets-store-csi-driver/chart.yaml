repository: https://kubernetes-sigs.github.io/secrets-store-csi-driver/charts
name: secrets-store-csi-driver
version: 1.6.0
checked:
  source: https://github.com/kubernetes-sigs/secrets-store-csi-driver/tree/v1.6.0/charts/secrets-store-csi-driver
  rendered: true
