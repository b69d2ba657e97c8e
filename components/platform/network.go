package platform

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/network"
)

// provisionNetwork builds the VPC that the cluster needs, or checks the one that exists.
func (b *builder) provisionNetwork() (err error) {
	s := b.args.Spec
	args := &network.Args{
		Spec: s.Network, ClusterName: s.Cluster.Name, IPv6: s.usesIPv6(), NodeZones: map[string]string{},
		PermissionsBoundary: s.PermissionsBoundary, Tags: s.Tags,
	}
	args.Endpoints = s.listedEndpoints()
	for name, group := range s.Cluster.NodeGroups {
		args.PublicNodes = args.PublicNodes || group.Public
		for i, zone := range group.Zones {
			args.NodeZones[fmt.Sprintf("cluster.nodeGroups.%s.zones[%d]", name, i)] = zone
		}
	}
	b.Network, err = network.New(b.ctx, b.name+"-network", args, b.parent)
	return err
}

func (s Spec) usesIPv6() bool { return s.Cluster.IPFamily == "ipv6" }

func (s Spec) lacksNAT() bool { return s.Network.NATGateways == "none" }

// listedEndpoints are the user's, and the one that the Pod Identity agent cannot do without.
func (s Spec) listedEndpoints() []string {
	if s.lacksNAT() && s.Identity == iam.PodIdentity {
		return append(slices.Clone(s.Network.Endpoints), "eks-auth")
	}
	return s.Network.Endpoints
}

// checkNetwork reports what the network's and the cluster's settings cannot do together.
func (s Spec) checkNetwork(ps *bridge.Problems) {
	services, _ := netip.ParsePrefix(s.Cluster.ServiceCIDR)
	for _, setting := range [][2]string{{"cidr", s.Network.CIDR}, {"podCidr", s.Network.PodCIDR}} {
		if vpc, _ := netip.ParsePrefix(setting[1]); vpc.Overlaps(services) {
			ps.Addf("cluster.serviceCidr", "%s overlaps network.%s (%s); choose a range outside the VPC, or remove it", services, setting[0], vpc)
		}
	}
	if s.usesIPv6() && s.Network.PodCIDR != "" {
		ps.Addf("network.podCidr", "cannot be used with cluster.ipFamily ipv6, where pods take no IPv4 address of the VPC; remove one of the two")
	}
}
