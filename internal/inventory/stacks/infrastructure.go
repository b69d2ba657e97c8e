package stacks

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scheduling"
)

// The groups of the CRDs that EKS and the VPC CNI bring, and of those that Auto Mode adds.
var (
	eksGroups      = []string{"crd.k8s.amazonaws.com", "vpcresources.k8s.aws", "networking.k8s.aws"}
	autoModeGroups = []string{"karpenter.sh", "eks.amazonaws.com"}
)

// addonGroups has those of the EKS add-ons whose CRDs are known.
var addonGroups = map[string][]string{
	"vpc-cni": nil, "coredns": nil, "kube-proxy": nil, "eks-pod-identity-agent": nil, "metrics-server": nil,
	"aws-ebs-csi-driver": nil, "aws-efs-csi-driver": nil, "aws-fsx-csi-driver": nil,
	"snapshot-controller": {"snapshot.storage.k8s.io", "groupsnapshot.storage.k8s.io"},
}

func infrastructure(spec platform.Spec) *inventory.Infrastructure {
	c, g := spec.Cluster, spec.GitOps
	if c.Existing {
		return nil
	}
	in := &inventory.Infrastructure{APIGroups: slices.Clone(eksGroups), NodeVersions: map[string]string{}}
	names := slices.Sorted(maps.Keys(c.NodeGroups))
	for _, name := range names {
		pool := scheduling.NodeGroupPool(name, c.NodeGroups[name])
		// EKS's names for the groups are not known, but they are none of these.
		pool.Limits = append(pool.Limits, corev1.NodeSelectorRequirement{Key: scheduling.NodeGroupLabel, Operator: corev1.NodeSelectorOpNotIn, Values: names})
		in.Nodes.Pools = append(in.Nodes.Pools, pool)
		if version := c.NodeGroups[name].Version; version != "" {
			in.NodeVersions[name] = version
		}
	}
	if c.AutoMode.Enabled {
		in.Nodes.Pools, in.APIGroups = append(in.Nodes.Pools, scheduling.AutoModePools(c.AutoMode.NodePools)...), append(in.APIGroups, autoModeGroups...)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Fargate)) {
		for _, s := range c.Fargate[name].Selectors {
			in.Nodes.Fargate = append(in.Nodes.Fargate, scheduling.FargateSelector{Profile: name, Namespace: s.Namespace, Labels: s.Labels})
		}
	}
	// Whoever installs the engine in the stack's place may install more.
	in.MayHaveMoreAPIs = g.Mode != "spoke" && !installsEngine(g) || g.ArgoCD.Values["extraObjects"] != nil || g.Flux.Values["extraObjects"] != nil
	for name := range c.ManagedAddons {
		groups, known := addonGroups[name]
		in.APIGroups, in.MayHaveMoreAPIs = append(in.APIGroups, groups...), in.MayHaveMoreAPIs || !known
	}
	slices.Sort(in.APIGroups)
	return in
}

func installsEngine(g platform.GitOps) bool {
	install := g.ArgoCD.Install
	if g.Engine == inventory.Flux {
		install = g.Flux.Install
	}
	return g.Mode != "spoke" && g.Adopt == nil && g.ArgoCD.CapabilityRoleARN == "" && (install == nil || *install)
}

// A flag or a variable that sets Argo CD's namespaces, past its ConfigMap.
var namespacesOverride = regexp.MustCompile(`(?i)(--application(set)?-|ARGOCD_APPLICATION\w*_)namespaces`)

func argoCDConfiguration(g platform.GitOps) map[string]string {
	encoded, _ := json.Marshal(g.ArgoCD.Values) // They were decoded from JSON.
	if g.Engine == inventory.Flux || !installsEngine(g) || namespacesOverride.Match(encoded) {
		return nil
	}
	var values struct {
		Configs struct{ CM, Params map[string]any }
	}
	_ = json.Unmarshal(encoded, &values) // The chart refuses another shape.
	entries := map[string]string{}
	for _, section := range []map[string]any{values.Configs.CM, values.Configs.Params} {
		for key, value := range section {
			entries[key] = fmt.Sprint(value)
		}
	}
	return entries
}
