# What the stack puts in its cluster. The benchmark writes the AWS side beside this, as aws.tf.json.
terraform {
  required_providers {
    aws        = { source = "registry.terraform.io/hashicorp/aws" }
    helm       = { source = "registry.terraform.io/hashicorp/helm" }
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
  }
}

variable "chart" {}
variable "labels" {}
variable "annotations" {}

locals {
  cluster = aws_eks_cluster.platform-cluster-eksCluster
  ca      = base64decode(local.cluster.certificate_authority[0].data)
  token   = ["eks", "get-token", "--cluster-name", local.cluster.name, "--role-arn", aws_iam_role.platform-cluster-access.arn]
}

provider "kubernetes" {
  host                   = local.cluster.endpoint
  cluster_ca_certificate = local.ca
  exec {
    api_version = "client.authentication.k8s.io/v1beta1"
    command     = "aws"
    args        = local.token
  }
}

provider "helm" {
  kubernetes = {
    host                   = local.cluster.endpoint
    cluster_ca_certificate = local.ca
    exec                   = { api_version = "client.authentication.k8s.io/v1beta1", command = "aws", args = local.token }
  }
}

resource "kubernetes_namespace_v1" "argocd" {
  depends_on = [aws_eks_addon.platform-cluster-coredns, aws_eks_access_policy_association.platform-cluster-access-AmazonEKSClusterAdminPolicy]
  metadata {
    name = "argocd"
  }
}

resource "helm_release" "argocd" {
  name      = "argo-cd"
  namespace = kubernetes_namespace_v1.argocd.id
  chart     = var.chart
}

resource "kubernetes_secret_v1" "cluster" {
  metadata {
    name        = local.cluster.name
    namespace   = kubernetes_namespace_v1.argocd.id
    labels      = var.labels
    annotations = var.annotations
  }
  data = { name = local.cluster.name, server = "https://kubernetes.default.svc" }
}

resource "kubernetes_config_map_v1" "this" {
  for_each = { cluster-metadata = var.annotations, environment = { v1 = jsonencode({ name = "prod" }) } }
  metadata {
    name      = each.key
    namespace = kubernetes_namespace_v1.argocd.id
  }
  data = each.value
}
