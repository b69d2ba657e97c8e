package cluster

import (
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
)

// Spec describes an EKS cluster.
type Spec struct {
	// The cluster's name in EKS. The default is the stack's name. It cannot change later.
	Name string `json:"name,omitempty"`
	// Bridges the EKS cluster of that name, which something else manages, and builds no network or cluster. It cannot change later.
	Existing bool `json:"existing,omitempty"`
	// Whether an existing cluster has an IAM OIDC provider to reuse, or needs one created. Required with existing.
	OIDCProvider string `json:"oidcProvider,omitempty" enum:"create,reuse"`
	// The Kubernetes version, such as "1.36". Raise it by one at a time. Of an existing cluster it is optional, is not taken from a lower layer, and only tells the offline commands.
	Version string `json:"version,omitempty" inherit:"built"`
	// IAM roles and users with full access to the cluster.
	Admins []string `json:"admins,omitempty" late:"true"`
	// IAM roles and users that may deploy the stack, by assuming its access role. The default is whoever created the stack.
	Deployers []string `json:"deployers,omitempty"`
	// Narrower access for other roles and users.
	Access []Access `json:"access,omitempty"`
	// Serves the API from the internet too. The private endpoint is always on.
	PublicEndpoint *bool `json:"publicEndpoint,omitempty" default:"true" only:"built"`
	// The ranges that may reach the public endpoint. The default is all of them.
	PublicAccessCIDRs []string `json:"publicAccessCidrs,omitempty" only:"built"`
	// Ranges, beside the nodes, that may reach the private endpoint: a VPN's or a CI runner's.
	PrivateAccessCIDRs []string `json:"privateAccessCidrs,omitempty"`
	// The addresses of pods and Services. It cannot change later. The default is ipv4.
	IPFamily string `json:"ipFamily,omitempty" enum:"ipv4,ipv6" only:"built"`
	// Subnets of an existing VPC for the control plane, in two zones or more, which cannot change later. The default is the first two zones' private subnets.
	ControlPlaneSubnetIDs []string `json:"controlPlaneSubnetIds,omitempty" late:"subnet-%s,list" only:"built"`
	// Up to four further security groups for the control plane.
	SecurityGroupIDs []string `json:"securityGroupIds,omitempty" late:"sg-%s" only:"built"`
	// At the end of standard support, EKS upgrades a standard cluster, and charges more for an extended one. Unset, it stays as it is: extended at first.
	UpgradePolicy string `json:"upgradePolicy,omitempty" enum:"standard,extended" only:"built"`
	// Lets Application Recovery Controller shift traffic away from an impaired zone. Unset, it stays as it is: off at first.
	ZonalShift *bool `json:"zonalShift,omitempty" only:"built"`
	// The range of Service addresses. The default is EKS's choice. It cannot change later.
	ServiceCIDR string `json:"serviceCidr,omitempty" only:"built"`
	// The KMS key that encrypts Secrets. The default is a new one. It cannot change later.
	KMSKeyARN string `json:"kmsKeyArn,omitempty" late:"true" only:"built"`
	// The control plane logs to keep; an empty list keeps none.
	LogTypes []string `json:"logTypes,omitzero" default:"[\"api\",\"audit\",\"authenticator\"]" enum:"api,audit,authenticator,controllerManager,scheduler" only:"built"`
	// How long they are kept, in days.
	LogRetentionDays int `json:"logRetentionDays,omitempty" default:"90" only:"built"`
	// EKS add-ons, by name. vpc-cni, kube-proxy and coredns are installed where they are needed, listed or not.
	ManagedAddons map[string]ManagedAddon `json:"managedAddons,omitempty" only:"built"`
	// Managed node groups. With none, and neither autoMode nor fargate, there is one called system, of two nodes.
	NodeGroups map[string]NodeGroup `json:"nodeGroups,omitempty" only:"built"`
	// EKS Auto Mode, which brings nodes, networking, load balancing and block storage: true, or its options. It cannot be turned off later.
	AutoMode AutoMode `json:"autoMode,omitzero" only:"built"`
	// Fargate profiles, by name.
	Fargate map[string]FargateProfile `json:"fargate,omitempty" only:"built"`

	// askedForNoGroups is set where nodeGroups was written out as empty, and got the default group all the same.
	askedForNoGroups bool
}

// WithDefaults returns s with every default filled in, and each value in its usual spelling.
func (s Spec) WithDefaults() Spec {
	if len(s.NodeGroups) == 0 && !s.Existing && !s.AutoMode.Enabled && len(s.Fargate) == 0 {
		s.askedForNoGroups = s.NodeGroups != nil
		s.NodeGroups = map[string]NodeGroup{"system": {Min: new(2)}}
	}
	s = fields.Default(s)
	s.Version = trimVersion(s.Version)
	if s.Existing {
		return s
	}
	for name, group := range s.NodeGroups {
		s.NodeGroups[name] = group.withDefaults()
	}
	for name, addon := range s.ManagedAddons {
		s.ManagedAddons[name] = addon.withDefaults(name)
	}
	return s
}

// EKS's rule for the names of clusters and node groups.
var namePattern = regexp.MustCompile(`^[0-9A-Za-z][A-Za-z0-9_-]*$`)

func checkName(ps *bridge.Problems, path, name string, limit int) {
	if !namePattern.MatchString(name) || len(name) > limit {
		ps.Addf(path, "%q is not a legal name; use up to %d letters, digits, - and _, starting with a letter or digit", name, limit)
	}
}

// Validate reports what is wrong with s in region. An empty region skips the checks that need one.
func (s Spec) Validate(region string) bridge.Problems {
	s = s.WithDefaults()
	ps := fields.Check(s)
	if s.Name != "" {
		checkName(&ps, "name", s.Name, 100)
	}
	s.validateAccess(&ps, region)
	s.validateOIDCProvider(&ps)
	for i, text := range s.PrivateAccessCIDRs {
		aws.ParseRange(&ps, fmt.Sprintf("privateAccessCidrs[%d]", i), text)
	}
	if !s.Existing || s.Version != "" {
		checkVersion(&ps, "version", s.Version)
	}
	if s.Existing {
		return ps
	}
	s.validateRanges(&ps)
	if s.KMSKeyARN != "" {
		account.CheckARN(&ps, "kmsKeyArn", s.KMSKeyARN, region, "kms", "key")
	}
	aws.CheckLogRetention(&ps, "logRetentionDays", s.LogRetentionDays)
	checkIDs(&ps, "controlPlaneSubnetIds", "subnet", s.ControlPlaneSubnetIDs)
	if s.ControlPlaneSubnetIDs != nil && len(distinct(s.ControlPlaneSubnetIDs)) < 2 {
		ps.Addf("controlPlaneSubnetIds", "EKS needs subnets in two zones; list at least two, or remove the key")
	}
	checkSecurityGroups(&ps, s.SecurityGroupIDs, 1)
	for _, name := range slices.Sorted(maps.Keys(s.ManagedAddons)) {
		ps.Nest("managedAddons."+name, s.ManagedAddons[name].validate(name, region))
	}
	if pinned := s.ManagedAddons[kubeProxy].Version; minor(s.Version) > 0 && minor(trimVersion(pinned)) > minor(s.Version) {
		ps.Addf("managedAddons.kube-proxy.version", "%s is newer than the cluster, which EKS refuses; pin a v%s, or remove it", pinned, s.Version)
	}
	ps.Nest("autoMode", s.AutoMode.validate())
	s.validateFargate(&ps)
	s.validateNodeGroups(&ps, region)
	return ps
}

// Warnings reports what a valid s does that its author may not want. New logs them.
func (s Spec) Warnings() bridge.Problems {
	var ps bridge.Problems
	if s = s.WithDefaults(); s.askedForNoGroups {
		ps.Addf("nodeGroups", "is empty, which still gives the default group, system; to have none, set autoMode or fargate")
	}
	for _, name := range slices.Sorted(maps.Keys(s.ManagedAddons)) {
		ps.Nest("managedAddons."+name, s.addonWarnings(name))
	}
	for _, name := range slices.Sorted(maps.Keys(s.NodeGroups)) {
		ps.Nest("nodeGroups."+name, s.NodeGroups[name].imageWarnings())
	}
	return ps
}

func (s Spec) ipv6() bool { return s.IPFamily == "ipv6" }

var idDigits = regexp.MustCompile(`^[0-9a-f]+$`)

// checkID reports text that is not an EC2 ID with the prefix.
func checkID(ps *bridge.Problems, path, prefix, id string) {
	if digits, found := strings.CutPrefix(id, prefix+"-"); !found || !idDigits.MatchString(digits) {
		ps.Addf(path, "%q is not such an ID; write it like %s-0123456789abcdef0", id, prefix)
	}
}

func checkIDs(ps *bridge.Problems, path, prefix string, ids []string) {
	for i, id := range ids {
		checkID(ps, fmt.Sprintf("%s[%d]", path, i), prefix, id)
	}
}

// checkSecurityGroups leaves room for those that the stack adds.
func checkSecurityGroups(ps *bridge.Problems, ids []string, own int) {
	const limit = 5
	checkIDs(ps, "securityGroupIds", "sg", ids)
	if n := len(distinct(ids)); n+own > limit {
		ps.Addf("securityGroupIds", "has %d groups, and the stack adds %d of the %d that AWS allows; combine some", n, own, limit)
	}
}

// ReusesOIDCProvider reports whether the cluster's IAM OIDC provider is to be looked up.
func (s Spec) ReusesOIDCProvider() bool { return s.OIDCProvider == "reuse" }

// The choice is never made by a lookup, which on its second run would find the stack's own provider and delete it.
func (s Spec) validateOIDCProvider(ps *bridge.Problems) {
	switch {
	case s.Existing && s.OIDCProvider == "":
		ps.Addf("oidcProvider", "is required for an existing cluster; set it to reuse if `aws iam list-open-id-connect-providers` "+
			"shows the cluster's issuer, and to create if not")
	case !s.Existing && s.ReusesOIDCProvider():
		ps.Addf("oidcProvider", "a new cluster has no provider to reuse; set it to null, or set existing to true")
	}
}

var privateRanges = []string{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"}

func isPrivate(r netip.Prefix) bool {
	return slices.ContainsFunc(privateRanges, func(text string) bool {
		private := netip.MustParsePrefix(text)
		return private.Contains(r.Addr()) && private.Bits() <= r.Bits()
	})
}

func (s Spec) validateRanges(ps *bridge.Problems) {
	const maxPublicRanges = 40
	switch n := len(s.PublicAccessCIDRs); {
	case n > 0 && !*s.PublicEndpoint:
		ps.Addf("publicAccessCidrs", "has no effect while publicEndpoint is false; set it to null, or use privateAccessCidrs")
	case n > maxPublicRanges:
		ps.Addf("publicAccessCidrs", "has %d ranges and EKS allows %d; combine some", n, maxPublicRanges)
	case n == 0 && s.PublicAccessCIDRs != nil && *s.PublicEndpoint:
		ps.Addf("publicAccessCidrs", "is empty, which EKS takes for everyone; set publicEndpoint to false, or list ranges")
	}
	for i, text := range s.PublicAccessCIDRs {
		path := fmt.Sprintf("publicAccessCidrs[%d]", i)
		if r, ok := aws.ParseRange(ps, path, text); ok && isPrivate(r) {
			ps.Addf(path, "%s is a private range, which never reaches the public endpoint; move it to privateAccessCidrs", r)
		}
	}
	if s.ServiceCIDR != "" && s.ipv6() {
		ps.Addf("serviceCidr", "cannot be set with ipFamily ipv6, where EKS chooses the range; set it to null")
	} else if s.ServiceCIDR != "" {
		if r, ok := aws.ParseRange(ps, "serviceCidr", s.ServiceCIDR); ok && (!isPrivate(r) || r.Bits() < 12 || r.Bits() > 24) {
			ps.Addf("serviceCidr", "EKS refuses %s; use a /12 to /24 inside one of %v", r, privateRanges)
		}
	}
}

func distinct(list []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}
