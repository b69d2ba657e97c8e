data "terraform_remote_state" "cluster" {
  backend = "local"
  config  = { path = "../cluster/terraform.tfstate" }
}

locals {
  both = { cluster_name = "in-cluster", environment = "legacy" }
}

resource "kubernetes_secret_v1" "cluster" {
  metadata {
    name      = "in-cluster"
    namespace = "argocd"
    labels = merge(local.both, {
      "argocd.argoproj.io/secret-type" = "cluster"
      kubernetes_version               = "1.35"
      enable_metrics_server            = true
      enable_keda                      = false
    })
    annotations = merge(local.both, data.terraform_remote_state.cluster.outputs.metadata, {
      addons_repo_url      = var.repository
      addons_repo_basepath = ""
      addons_repo_path     = "sets"
      addons_repo_revision = "main"
      cost_center          = "42"
      unused               = "x"
    })
  }
  data = {
    name   = "in-cluster"
    server = "https://kubernetes.default.svc"
    config = jsonencode({ tlsClientConfig = { insecure = false } })
  }
}

resource "kubernetes_manifest" "root" {
  depends_on = [kubernetes_secret_v1.cluster]
  manifest = {
    apiVersion = "argoproj.io/v1alpha1"
    kind       = "ApplicationSet"
    metadata   = { name = "cluster-addons", namespace = "argocd" }
    spec = {
      syncPolicy = { preserveResourcesOnDeletion = true }
      generators = [{ clusters = { selector = { matchLabels = { environment = "legacy" } } } }]
      template = {
        metadata = { name = "bootstrap-addons" }
        spec = {
          project     = "default"
          destination = { server = "{{server}}", namespace = "argocd" }
          syncPolicy  = { automated = { prune = false } }
          source = {
            repoURL        = "{{metadata.annotations.addons_repo_url}}"
            targetRevision = "{{metadata.annotations.addons_repo_revision}}"
            path           = "{{metadata.annotations.addons_repo_basepath}}{{metadata.annotations.addons_repo_path}}"
          }
        }
      }
    }
  }
}
