package cluster

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// EC2's limit, before base64.
const maxUserData = 16 << 10

// bootstrap is what a node must be told of its cluster. EKS tells it, unless the image is a custom one.
type bootstrap struct {
	name, endpoint string
	// certificateAuthority is PEM, in base64.
	certificateAuthority string
	serviceRange         string
}

// dnsAddress is the tenth of the service range, where EKS puts CoreDNS.
func (c bootstrap) dnsAddress() string {
	services, _ := netip.ParsePrefix(c.serviceRange) // It is empty for a cluster that a destroy passes over.
	address := services.Addr()
	for range 10 {
		address = address.Next()
	}
	return address.String()
}

// userData returns the group's user data, in the form that its system reads. cluster is nil where EKS adds its own part.
func (g NodeGroup) userData(cluster *bootstrap) (string, error) {
	switch {
	case g.windows():
		return g.powerShell(cluster), nil
	case g.bottlerocket():
		return g.bottlerocketTOML(cluster)
	}
	return g.nodeadmMIME(cluster)
}

// userDataInput returns the launch template's input, which is nil where there is nothing to say.
func (g NodeGroup) userDataInput(plane eks.ClusterOutput) pulumi.StringPtrInput {
	encode := func(cluster *bootstrap) (string, error) {
		text, err := g.userData(cluster)
		return base64.StdEncoding.EncodeToString([]byte(text)), err
	}
	if g.AMI == "" {
		if len(g.Kubelet)+len(g.PreBootstrap)+len(g.Bottlerocket) == 0 {
			return nil
		}
		text, _ := encode(nil) // Validation has encoded it.
		return pulumi.String(text)
	}
	network := plane.KubernetesNetworkConfig()
	facts := pulumi.StringMap{
		"name": plane.Name(), "endpoint": plane.Endpoint(), "ca": plane.CertificateAuthority().Data().Elem(),
		"ipv4": network.ServiceIpv4Cidr().Elem(), "ipv6": network.ServiceIpv6Cidr().Elem(),
	}
	return facts.ToStringMapOutput().ApplyT(func(v map[string]string) (string, error) {
		return encode(&bootstrap{v["name"], v["endpoint"], v["ca"], cmp.Or(v["ipv6"], v["ipv4"])})
	}).(pulumi.StringOutput)
}

func (g NodeGroup) validateUserData(ps *bridge.Problems) {
	before := len(*ps)
	g.validateKubelet(ps)
	g.validateBottlerocket(ps)
	for i, command := range g.PreBootstrap {
		if g.windows() && strings.Contains(strings.ToLower(command), "</powershell>") {
			ps.Addf(fmt.Sprintf("preBootstrap[%d]", i), "holds </powershell>, which would end the script; write the commands without the tags")
		}
	}
	if len(*ps) > before {
		return
	}
	// Whether EKS adds it or we do, the cluster's part counts. These are its usual lengths.
	text, err := g.userData(&bootstrap{strings.Repeat("n", 100), strings.Repeat("e", 80), strings.Repeat("A", 1500), "10.100.0.0/16"})
	if err != nil {
		ps.Addf("", "kubelet and bottlerocket take plain values only: %v", err)
	} else if len(text) > maxUserData {
		ps.Addf("", "has %d bytes of user data with the cluster's own, and EC2 allows %d; have preBootstrap download the long part, or put it in an ami", len(text), maxUserData)
	}
}

// kubeletRegistration returns the flags that give a custom image's nodes their labels and taints as they join. EKS
// would add them only afterwards, when pods may have arrived.
func (g NodeGroup) kubeletRegistration() (flags []string) {
	if len(g.Labels) > 0 {
		flags = append(flags, "--node-labels="+joinPairs(g.Labels, "="))
	}
	var taints []string
	for _, t := range g.Taints {
		taints = append(taints, t.Key+"="+t.Value+":"+t.Effect)
	}
	if len(taints) > 0 {
		flags = append(flags, "--register-with-taints="+strings.Join(taints, ","))
	}
	return flags
}

func joinPairs(entries map[string]string, separator string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		pairs = append(pairs, key+separator+entries[key])
	}
	return strings.Join(pairs, ",")
}
