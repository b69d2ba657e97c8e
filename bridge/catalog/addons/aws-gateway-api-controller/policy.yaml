sources:
  - repository: https://github.com/aws/aws-application-networking-k8s
    ref: v2.1.3
    path: files/controller-installation/recommended-inline-policy.json
statements:
  # Service networks are shared between clusters, so the region is as narrow as these get.
  - actions:
      - acm:ListCertificates
      - ec2:DescribeSecurityGroups
      - ec2:DescribeSubnets
      - ec2:DescribeTags
      - ec2:DescribeVpcs
      - firehose:TagDeliveryStream
      - logs:CreateLogDelivery
      - logs:DeleteLogDelivery
      - logs:DescribeLogGroups
      - logs:DescribeResourcePolicies
      - logs:GetLogDelivery
      - logs:ListLogDeliveries
      - logs:PutResourcePolicy
      - logs:UpdateLogDelivery
      - tag:GetResources
      - tag:TagResources
      - tag:UntagResources
      - vpc-lattice:*
    resources: ["*"]
    conditions:
      StringEquals: {"aws:RequestedRegion": ["${region}"]}
  - actions: [s3:GetBucketPolicy, s3:PutBucketPolicy]
    resources: ["arn:${partition}:s3:::${accessLogBuckets}"]
  - actions: [iam:CreateServiceLinkedRole]
    resources:
      - arn:${partition}:iam::${account}:role/aws-service-role/vpc-lattice.amazonaws.com/AWSServiceRoleForVpcLattice
    conditions:
      StringEquals: {"iam:AWSServiceName": [vpc-lattice.amazonaws.com]}
  - actions: [iam:CreateServiceLinkedRole]
    resources:
      - arn:${partition}:iam::${account}:role/aws-service-role/delivery.logs.amazonaws.com/AWSServiceRoleForLogDelivery
    conditions:
      StringEquals: {"iam:AWSServiceName": [delivery.logs.amazonaws.com]}
