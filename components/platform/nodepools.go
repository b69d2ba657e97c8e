package platform

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/instancetype"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scheduling"
)

// decodeValues reads what is known of a chart's values. What has another shape, or is unknown in a preview, stays as it was.
func decodeValues(values any, into any) {
	encoded, _ := json.Marshal(values) // Validation reports what does not encode.
	_ = json.Unmarshal(encoded, into)
}

type cniValues struct {
	Env       map[string]string
	ENIConfig struct{ Create bool }
}

func (s Spec) cniValues() (values cniValues) {
	decodeValues(s.Cluster.ManagedAddons[vpcCNI].Configuration, &values)
	return values
}

// linuxPools returns the Linux nodes that the cluster starts with.
func (s Spec) linuxPools() (pools []scheduling.Pool) {
	for _, name := range slices.Sorted(maps.Keys(s.Cluster.NodeGroups)) {
		if g := s.Cluster.NodeGroups[name]; !strings.HasPrefix(g.OS, "windows") {
			pool := scheduling.NodeGroupPool(name, g)
			pool.Nodes, pool.FreeSlots = *cmp.Or(g.Desired, g.Min), s.freeSlots(g)
			// The group's name in EKS will end in digits that nobody can select yet.
			pool.Labels[scheduling.NodeGroupLabel] = []string{name + "-generated"}
			pools = append(pools, pool)
		}
	}
	if auto := s.Cluster.AutoMode; auto.Enabled {
		pools = append(pools, scheduling.AutoModePools(auto.NodePools)...)
	}
	return pools
}

// freeSlots is what EKS's limit on a node's pods leaves beside the DaemonSets that every node has.
func (s Spec) freeSlots(g cluster.NodeGroup) int {
	slots, env := scheduling.Unlimited, s.cniValues().Env
	if !s.usesIPv6() && env["ENABLE_PREFIX_DELEGATION"] != "true" {
		customNetworking := s.Network.PodCIDR != "" || env["AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG"] == "true"
		for _, instanceType := range g.InstanceTypes {
			if addresses, small := instancetype.PodAddresses(instanceType, customNetworking); small {
				slots = min(slots, addresses+2) // The CNI and kube-proxy take none.
			}
		}
	}
	var kubelet struct{ MaxPods json.Number }
	decodeValues(g.Kubelet, &kubelet)
	if maxPods, err := strconv.Atoi(kubelet.MaxPods.String()); err == nil {
		slots = min(slots, maxPods)
	}
	if s.Identity == iam.PodIdentity {
		slots--
	}
	return slots - 2
}
