# The cluster Secret and the root ApplicationSet of a hub, in the shape that the Terraform bridge gives them.
terraform {
  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
  }
}

variable "kubeconfig" {}
variable "repository" {}

provider "kubernetes" {
  config_path = var.kubeconfig
}
