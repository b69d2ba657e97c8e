repository: https://aws.github.io/secrets-store-csi-driver-provider-aws
name: secrets-store-csi-driver-provider-aws
version: 3.1.1
checked:
  source: https://github.com/aws/secrets-store-csi-driver-provider-aws/tree/3.1.1/charts/secrets-store-csi-driver-provider-aws
  rendered: true
wiring:
  awsRegion: ${aws_region}
