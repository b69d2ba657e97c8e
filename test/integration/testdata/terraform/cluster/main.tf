# A cluster that is on aws-auth alone, with the roles that its Argo CD and one workload run as.
terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

resource "aws_vpc" "this" {
  cidr_block = "10.9.0.0/16"
}

resource "aws_subnet" "private" {
  for_each          = { a = "10.9.0.0/24", b = "10.9.1.0/24" }
  vpc_id            = aws_vpc.this.id
  cidr_block        = each.value
  availability_zone = "us-west-2${each.key}"
}

resource "aws_iam_role" "this" {
  for_each = { cluster = "eks.amazonaws.com", argocd = "pods.eks.amazonaws.com", app = "pods.eks.amazonaws.com" }
  name     = "their-${each.key}"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Principal = { Service = each.value }, Action = "sts:AssumeRole" }]
  })
}

resource "aws_iam_role_policy_attachment" "cluster" {
  role       = aws_iam_role.this["cluster"].name
  policy_arn = "arn:aws:iam::aws:policy/AmazonEKSClusterPolicy"
}

resource "aws_eks_cluster" "this" {
  name       = "legacy"
  version    = "1.35"
  role_arn   = aws_iam_role.this["cluster"].arn
  depends_on = [aws_iam_role_policy_attachment.cluster]

  vpc_config {
    subnet_ids = [for subnet in aws_subnet.private : subnet.id]
  }
  access_config {
    authentication_mode                         = "CONFIG_MAP"
    bootstrap_cluster_creator_admin_permissions = true
  }
}

output "metadata" {
  value = {
    aws_cluster_name        = aws_eks_cluster.this.name
    aws_region              = "us-west-2"
    aws_account_id          = split(":", aws_eks_cluster.this.arn)[4]
    aws_vpc_id              = aws_vpc.this.id
    argocd_iam_role_arn     = aws_iam_role.this["argocd"].arn
    default_iam_role_arn    = aws_iam_role.this["app"].arn
    default_namespace       = "shop"
    default_service_account = "app"
  }
}
