sources:
  - repository: https://github.com/aws-controllers-k8s/emrcontainers-controller
    ref: v1.4.1
    path: config/iam/recommended-inline-policy
statements:
  - actions: [iam:CreateServiceLinkedRole]
    resources: ["*"]
    conditions:
      StringEquals: {"iam:AWSServiceName": [emr-containers.amazonaws.com]}
  - actions:
      - elasticmapreduce:CreatePersistentAppUI
      - elasticmapreduce:DescribePersistentAppUI
      - elasticmapreduce:GetPersistentAppUIPresignedURL
      - emr-containers:CancelJobRun
      - emr-containers:CreateVirtualCluster
      - emr-containers:DeleteVirtualCluster
      - emr-containers:DescribeJobRun
      - emr-containers:DescribeVirtualCluster
      - emr-containers:ListJobRuns
      - emr-containers:ListVirtualClusters
      - emr-containers:StartJobRun
      - emr-containers:TagResource
      - logs:DescribeLogGroups
      - logs:DescribeLogStreams
    resources: ["*"]
    conditions:
      StringEquals: {"aws:RequestedRegion": ["${region}"]}
  - actions: [s3:GetObject, s3:ListBucket]
    resources: ["arn:${partition}:s3:::${buckets}", "arn:${partition}:s3:::${buckets}/*"]
