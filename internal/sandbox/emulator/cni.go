package emulator

import (
	"cmp"
	"encoding/json"

	"sigs.k8s.io/yaml"
)

const (
	vpcCNI            = "vpc-cni"
	cniServiceAccount = "aws-node"
)

// cniConfiguration is the part of the add-on's that decides whether nodes work.
type cniConfiguration struct {
	Env               map[string]string
	EnableWindowsIPAM string
	ENIConfig         struct {
		Create  bool
		Subnets map[string]struct{ ID string }
	}
}

// parseCNIConfiguration goes by way of JSON so that true is not taken for "true", which the add-on's schema wants.
func parseCNIConfiguration(text string) (c cniConfiguration, err error) {
	data, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	return c, err
}

// cniRole returns the CNI's own role, if it has one, and the service that gives its pods the keys.
func (c *cluster) cniRole() (arn, issuer string) {
	if arn := c.podIdentityRole("kube-system", cniServiceAccount); arn != "" {
		return arn, "eks-auth"
	}
	if a := c.addons[vpcCNI]; a != nil && a.RoleARN != "" {
		return a.RoleARN, "sts"
	}
	return "", ""
}

// obstacleInCNI says why pods on new nodes would get no address.
func (em *Emulator) obstacleInCNI(c *eksCall, n newNodes) string {
	cl := c.cluster
	switch {
	case cl.addons[vpcCNI] == nil && cl.unmanagedCNI:
		return ""
	case cl.addons[vpcCNI] == nil:
		return "the cluster has no CNI"
	}
	config, _ := parseCNIConfiguration(cl.addons[vpcCNI].Configuration) // The add-on was refused otherwise.
	switch {
	// The control plane gives Windows pods their addresses.
	case n.windows && config.EnableWindowsIPAM != "true":
		return "vpc-cni lacks enableWindowsIpam"
	case n.windows:
		return em.lackingPolicy(c, em.identities.get(c.Context(), c.region, cl.RoleARN), "AmazonEKSVPCResourceController")
	}
	return cmp.Or(em.obstacleInENIConfigs(c, n, config), em.obstacleInCNIRole(c, n.role))
}

func (em *Emulator) obstacleInENIConfigs(c *eksCall, n newNodes, config cniConfiguration) string {
	if config.Env["AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG"] != "true" {
		return ""
	}
	for _, s := range n.subnets {
		zone := s.text("availabilityZone")
		id := config.ENIConfig.Subnets[zone].ID
		if !config.ENIConfig.Create || id == "" || config.Env["ENI_CONFIG_LABEL_DEF"] != "topology.kubernetes.io/zone" {
			return "custom networking finds no ENIConfig for " + zone
		}
		if pods, _ := em.subnets(c, c.cluster.VPC.VPCID, []string{id}); pods == nil || pods[0].text("availabilityZone") != zone {
			return "the ENIConfig of " + zone + " names no subnet of that zone"
		}
	}
	return ""
}

func (em *Emulator) obstacleInCNIRole(c *eksCall, role principal) string {
	cl := c.cluster
	arn, issuer := cl.cniRole()
	if arn != "" {
		role = em.identities.get(c.Context(), c.region, arn)
	}
	switch {
	case issuer == "eks-auth" && cl.addons[podIdentityAgent] == nil:
		return "the CNI has a Pod Identity association, and the cluster has no " + podIdentityAgent
	case issuer == "sts" && !em.identities.isOwn(arn):
		token := podToken{cl, cl.Identity.OIDC.Issuer, "system:serviceaccount:kube-system:" + cniServiceAccount, []string{irsaAudience}}
		if err := em.checkWebIdentity(c.Context(), token, role, ""); err != nil {
			return "the CNI cannot assume " + arn + ": " + err.Error()
		}
	}
	action := "ec2:AssignPrivateIpAddresses"
	if cl.Network.IPFamily == "ipv6" {
		action = "ec2:AssignIpv6Addresses"
	}
	if em.identities.permissions(c.Context(), c.scope, role).granted.judge(action, nil, func(statement) bool { return true }) != allows {
		return "the CNI acts as " + role.arn + ", which lacks " + action
	}
	return ""
}
