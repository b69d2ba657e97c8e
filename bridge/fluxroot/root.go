package fluxroot

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
)

// A Cluster is one that Flux deploys to.
type Cluster struct {
	// Metadata is what the cluster's Argo CD Secret would carry.
	bridge.Metadata
	// Name is the cluster's name in the GitOps engine.
	Name string
	// Namespace is Flux's; for a spoke, on the hub.
	Namespace string
	// Spoke is set when Flux runs on another cluster.
	Spoke bool
	// Catalog says which folder has each add-on's values. The default is catalog.Builtin().
	Catalog *catalog.Catalog
}

// Root returns the spec of the cluster's root Kustomization.
func (c Cluster) Root() Spec {
	spec := Spec{
		Interval:      "10m",
		RetryInterval: "1m",
		SourceRef:     Reference{Kind: "GitRepository", Name: c.SourceName(bridge.AddonsRepo)},
		Path:          "./" + c.Annotations["addons_repo_basepath"] + c.Annotations["addons_repo_path"],
		Components:    c.components(),
		// As with a label that no ApplicationSet selects, or a values file that is not there.
		IgnoreMissingComponents: true,
		PostBuild: PostBuild{
			SubstituteFrom: []Reference{{Kind: "ConfigMap", Name: c.ObjectName(bridge.ConfigMapName)}},
			Substitute:     c.variables(),
		},
		// Deleting a HelmRelease uninstalls it. Neither turning an add-on off, nor a wrong path, nor the loss of this
		// object may do that.
		Prune:          false,
		DeletionPolicy: "Orphan",
	}
	if c.Spoke {
		spec.TargetNamespace, spec.NameSuffix, spec.Patches = c.Namespace, c.ObjectName(""), []Patch{c.kubeConfigPatch()}
	}
	return spec
}

// components are relative to the root's path. Each add-on is followed by its layers of values.
func (c Cluster) components() []string {
	toBasepath := ""
	if folder := path.Clean(c.Annotations["addons_repo_path"]); folder != "." {
		toBasepath = strings.Repeat("../", strings.Count(folder, "/")+1)
	}
	var layers []string
	// The add-on's own component reads environments/default.
	if environment := cmp.Or(c.Labels["environment"], "default"); environment != "default" {
		layers = append(layers, "environments/"+environment)
	}
	layers = append(layers, "clusters/"+c.Name)

	var components []string
	for _, label := range slices.Sorted(maps.Keys(c.Labels)) {
		name, isSwitch := strings.CutPrefix(label, "enable_")
		if !isSwitch || c.Labels[label] != "true" {
			continue
		}
		name = strings.ReplaceAll(name, "_", "-")
		components = append(components, "catalog/"+name)
		addon, _ := cmp.Or(c.Catalog, catalog.Builtin()).Lookup(name)
		for _, layer := range layers {
			components = append(components, toBasepath+layer+"/addons/"+cmp.Or(addon.Chart.Release, name))
		}
	}
	if c.Annotations["workload_repo_url"] != "" && c.Annotations[bridge.DefaultRole+"_iam_role_arn"] != "" {
		components = append(components, "workloads")
	}
	return components
}

// variables are those that a repository needs and cannot derive from the metadata.
func (c Cluster) variables() map[string]string {
	drift := "enabled"
	if slices.Contains([]string{"false", "off", "no", "0"}, strings.ToLower(c.Annotations["self_heal"])) {
		drift = "warn"
	}
	return map[string]string{
		// Kustomize drops quotes that look needless before Flux substitutes, and 012345678912 would become a number.
		// Between single quotes, no character but the quote itself means anything.
		"quote":           "'",
		"cluster_suffix":  c.ObjectName(""),
		"flux_namespace":  c.Namespace,
		"drift_detection": drift,
	}
}

// kubeConfigPatch points every HelmRelease and Kustomization at the spoke, so that a repository need not know which clusters are spokes.
func (c Cluster) kubeConfigPatch() Patch {
	type object = map[string]any
	patch, _ := json.Marshal([]object{{ // Text and maps always encode.
		"op": "add", "path": "/spec/kubeConfig", "value": object{"configMapRef": object{"name": c.ObjectName(KubeconfigName)}},
	}})
	return Patch{Patch: string(patch), Target: Target{Group: "(helm|kustomize).toolkit.fluxcd.io", Kind: "(HelmRelease|Kustomization)"}}
}

// Validate reports the annotations that the root's own variables would hide.
func (c Cluster) Validate() bridge.Problems {
	var ps bridge.Problems
	own := c.variables()
	for _, key := range slices.Sorted(maps.Keys(c.Annotations)) {
		for variable, value := range (bridge.Metadata{Annotations: map[string]string{key: c.Annotations[key]}}).ConfigMapData() {
			if ours, taken := own[variable]; taken && ours != value {
				ps.Addf("annotations."+key, "would be hidden by the variable %s, which Flux's root Kustomization sets; choose another key", variable)
			}
		}
	}
	return ps
}
