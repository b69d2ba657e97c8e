# What every cluster gets. To this, a cluster's root Kustomization adds the component catalog/<add-on> for each add-on
# that its stack turns on, with the add-on's layers of values, and the component workloads.
#
# Put only Flux's own objects here. For a spoke they are made on the hub, with ${cluster_suffix} after their names,
# and its HelmReleases and Kustomizations are pointed at the spoke.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: ${quote}${flux_namespace}${quote}
resources: []
