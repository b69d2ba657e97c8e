sources:
  - repository: https://github.com/kubernetes-sigs/aws-load-balancer-controller
    ref: v3.5.0
    path: docs/install/iam_policy.json
  - repository: https://github.com/kubernetes-sigs/aws-load-balancer-controller
    ref: v3.5.0
    path: docs/deploy/installation.md
statements:
  - actions: [iam:CreateServiceLinkedRole]
    resources: ["*"]
    conditions:
      StringEquals: {"iam:AWSServiceName": [elasticloadbalancing.amazonaws.com]}
  - actions:
      - acm:DescribeCertificate
      - acm:ListCertificates
      - cognito-idp:DescribeUserPoolClient
      - ec2:DescribeAccountAttributes
      - ec2:DescribeAddresses
      - ec2:DescribeAvailabilityZones
      - ec2:DescribeCoipPools
      - ec2:DescribeInstances
      - ec2:DescribeInternetGateways
      - ec2:DescribeIpamPools
      - ec2:DescribeNetworkInterfaces
      - ec2:DescribeRouteTables
      - ec2:DescribeSecurityGroups
      - ec2:DescribeSubnets
      - ec2:DescribeTags
      - ec2:DescribeVpcPeeringConnections
      - ec2:DescribeVpcs
      - ec2:GetCoipPoolUsage
      - ec2:GetSecurityGroupsForVpc
      - elasticloadbalancing:DescribeCapacityReservation
      - elasticloadbalancing:DescribeListenerAttributes
      - elasticloadbalancing:DescribeListenerCertificates
      - elasticloadbalancing:DescribeListeners
      - elasticloadbalancing:DescribeLoadBalancerAttributes
      - elasticloadbalancing:DescribeLoadBalancers
      - elasticloadbalancing:DescribeRules
      - elasticloadbalancing:DescribeSSLPolicies
      - elasticloadbalancing:DescribeTags
      - elasticloadbalancing:DescribeTargetGroupAttributes
      - elasticloadbalancing:DescribeTargetGroups
      - elasticloadbalancing:DescribeTargetHealth
      - elasticloadbalancing:DescribeTrustStores
      - iam:GetServerCertificate
      - iam:ListServerCertificates
    resources: ["*"]
  # Ingress annotations choose the web ACL and the protection.
  - actions:
      - shield:CreateProtection
      - shield:DeleteProtection
      - shield:DescribeProtection
      - shield:GetSubscriptionState
      - waf-regional:AssociateWebACL
      - waf-regional:DisassociateWebACL
      - waf-regional:GetWebACL
      - waf-regional:GetWebACLForResource
      - wafv2:AssociateWebACL
      - wafv2:DisassociateWebACL
      - wafv2:GetWebACL
      - wafv2:GetWebACLForResource
      - elasticloadbalancing:SetWebAcl
    resources: ["*"]
  # What it creates is marked as this cluster's.
  - actions: [ec2:CreateSecurityGroup]
    resources: ["*"]
    conditions:
      StringEquals: {"aws:RequestedRegion": ["${region}"]}
  - actions: [ec2:CreateTags]
    resources: ["arn:${partition}:ec2:${region}:${account}:security-group/*"]
    conditions:
      StringEquals:
        "aws:RequestTag/elbv2.k8s.aws/cluster": ["${cluster}"]
        "ec2:CreateAction": [CreateSecurityGroup]
  - actions: [elasticloadbalancing:CreateLoadBalancer, elasticloadbalancing:CreateTargetGroup]
    resources: ["*"]
    conditions:
      StringEquals: {"aws:RequestTag/elbv2.k8s.aws/cluster": ["${cluster}"]}
  - actions: [elasticloadbalancing:AddTags]
    resources:
      - arn:${partition}:elasticloadbalancing:${region}:${account}:targetgroup/*/*
      - arn:${partition}:elasticloadbalancing:${region}:${account}:loadbalancer/net/*/*
      - arn:${partition}:elasticloadbalancing:${region}:${account}:loadbalancer/app/*/*
    conditions:
      StringEquals:
        "aws:RequestTag/elbv2.k8s.aws/cluster": ["${cluster}"]
        "elasticloadbalancing:CreateAction": [CreateLoadBalancer, CreateTargetGroup]
  # Only what carries that mark can be changed, and the mark itself cannot.
  - actions:
      - ec2:AuthorizeSecurityGroupIngress
      - ec2:DeleteSecurityGroup
      - ec2:RevokeSecurityGroupIngress
      - elasticloadbalancing:CreateListener
      - elasticloadbalancing:DeleteLoadBalancer
      - elasticloadbalancing:DeleteTargetGroup
      - elasticloadbalancing:ModifyCapacityReservation
      - elasticloadbalancing:ModifyIpPools
      - elasticloadbalancing:ModifyListenerAttributes
      - elasticloadbalancing:ModifyLoadBalancerAttributes
      - elasticloadbalancing:ModifyTargetGroup
      - elasticloadbalancing:ModifyTargetGroupAttributes
      - elasticloadbalancing:SetIpAddressType
      - elasticloadbalancing:SetSecurityGroups
      - elasticloadbalancing:SetSubnets
    resources: ["*"]
    conditions:
      StringEquals: {"aws:ResourceTag/elbv2.k8s.aws/cluster": ["${cluster}"]}
  - actions: [ec2:CreateTags, ec2:DeleteTags, elasticloadbalancing:AddTags, elasticloadbalancing:RemoveTags]
    resources:
      - arn:${partition}:ec2:${region}:${account}:security-group/*
      - arn:${partition}:elasticloadbalancing:${region}:${account}:targetgroup/*/*
      - arn:${partition}:elasticloadbalancing:${region}:${account}:loadbalancer/net/*/*
      - arn:${partition}:elasticloadbalancing:${region}:${account}:loadbalancer/app/*/*
    conditions:
      StringEquals: {"aws:ResourceTag/elbv2.k8s.aws/cluster": ["${cluster}"]}
      "Null": {"aws:RequestTag/elbv2.k8s.aws/cluster": ["true"]}
  # It opens the nodes' security groups to its load balancers.
  - actions: [ec2:AuthorizeSecurityGroupIngress, ec2:RevokeSecurityGroupIngress]
    resources: ["*"]
    conditions:
      "Null": {"aws:ResourceTag/kubernetes.io/cluster/${cluster}": ["false"]}
  # Tagging listeners and rules is a feature gate, so they need not carry the mark.
  - actions:
      - elasticloadbalancing:AddListenerCertificates
      - elasticloadbalancing:AddTags
      - elasticloadbalancing:CreateRule
      - elasticloadbalancing:DeleteListener
      - elasticloadbalancing:DeleteRule
      - elasticloadbalancing:ModifyListener
      - elasticloadbalancing:ModifyRule
      - elasticloadbalancing:RemoveListenerCertificates
      - elasticloadbalancing:RemoveTags
      - elasticloadbalancing:SetRulePriorities
    resources:
      - arn:${partition}:elasticloadbalancing:${region}:${account}:listener/*
      - arn:${partition}:elasticloadbalancing:${region}:${account}:listener-rule/*
  # A TargetGroupBinding may name a target group that was made elsewhere.
  - actions: [elasticloadbalancing:DeregisterTargets, elasticloadbalancing:RegisterTargets]
    resources: ["arn:${partition}:elasticloadbalancing:${region}:${account}:targetgroup/*/*"]
