package cluster

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

const (
	vpcCNI           = "vpc-cni"
	kubeProxy        = "kube-proxy"
	coreDNS          = "coredns"
	podIdentityAgent = "eks-pod-identity-agent"

	systemNamespace = "kube-system"
	cniPolicy       = "AmazonEKS_CNI_Policy"
)

// coreAddons are those that Auto Mode's nodes have built in.
var coreAddons = []string{vpcCNI, kubeProxy, coreDNS, podIdentityAgent}

// An addonIdentity is how one of AWS's add-ons calls AWS, as the EKS user guide and the add-on's own documentation have it.
type addonIdentity struct {
	namespace string
	// The first service account is the one that EKS knows for Pod Identity.
	serviceAccounts []string
	policies        []string
}

var addonIdentities = map[string]addonIdentity{
	vpcCNI:               {systemNamespace, []string{"aws-node"}, []string{cniPolicy}},
	"aws-ebs-csi-driver": {systemNamespace, []string{"ebs-csi-controller-sa"}, []string{"service-role/AmazonEBSCSIDriverPolicy"}},
	"aws-efs-csi-driver": {systemNamespace, []string{"efs-csi-controller-sa", "efs-csi-node-sa"}, []string{"service-role/AmazonEFSCSIDriverPolicy"}},
	"aws-fsx-csi-driver": {systemNamespace, []string{"fsx-csi-controller-sa"}, []string{"AmazonFSxFullAccess"}},
	// AWS's only policy for it opens every bucket.
	"aws-mountpoint-s3-csi-driver":    {systemNamespace, []string{"s3-csi-driver-sa"}, nil},
	"amazon-cloudwatch-observability": {"amazon-cloudwatch", []string{"cloudwatch-agent"}, []string{"CloudWatchAgentServerPolicy", "AWSXrayWriteOnlyAccess"}},
	"aws-network-flow-monitoring-agent": {
		"amazon-network-flow-monitor", []string{"aws-network-flow-monitor-agent-service-account"}, []string{"CloudWatchNetworkFlowMonitorAgentPublishPolicy"},
	},
}

var (
	addonNamePattern     = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
	addonVersionPattern  = regexp.MustCompile(`^v\d+\.\d+\.\d+-eksbuild\.\d+$`)
	vendorVersionPattern = regexp.MustCompile(`^v\d+\.\d+\.\d+([-+][0-9A-Za-z.+-]+)?$`)
)

// ManagedAddon is an add-on that EKS itself installs.
type ManagedAddon struct {
	// The add-on's version, such as v1.19.2-eksbuild.1. The default is EKS's for the cluster's version.
	Version string `json:"version,omitempty"`
	// Values, in the schema that `aws eks describe-addon-configuration` prints.
	Configuration map[string]any `json:"configuration,omitempty"`
	// The service account that gets a role. AWS's add-ons know theirs; vpc-cni gets a role of its own if this is aws-node.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// The namespace in which EKS installs that service account. AWS's add-ons know theirs.
	Namespace string `json:"namespace,omitempty"`
	// Managed policies for the role, beside those that one of AWS's add-ons needs.
	PolicyARNs []string `json:"policyArns,omitempty" late:"true"`
	// An inline IAM policy document for the role.
	Policy map[string]any `json:"policy,omitempty" late:"true"`
	// A role that you manage, in place of one that the stack creates.
	RoleARN string `json:"roleArn,omitempty" late:"true"`
}

// withDefaults names the service account of one of AWS's add-ons. vpc-cni uses the nodes' role until it is asked not to.
func (a ManagedAddon) withDefaults(name string) ManagedAddon {
	a.Configuration = addonSchemas[name].fit(a.Configuration)
	if known, ok := addonIdentities[name]; ok && (name != vpcCNI || a.hasRole()) {
		a.Namespace, a.ServiceAccount = cmp.Or(a.Namespace, known.namespace), cmp.Or(a.ServiceAccount, known.serviceAccounts[0])
	}
	return a
}

func (a ManagedAddon) hasRole() bool {
	return a.ServiceAccount != "" || a.Namespace != "" || a.RoleARN != "" || a.grants()
}

func (a ManagedAddon) grants() bool { return len(a.PolicyARNs)+len(a.Policy) > 0 }

func (a ManagedAddon) roleSpec() iam.Spec {
	return iam.Spec{Namespace: a.Namespace, ServiceAccount: a.ServiceAccount, PolicyARNs: a.PolicyARNs, Policy: a.Policy}
}

func (a ManagedAddon) validate(name, region string) bridge.Problems {
	var ps bridge.Problems
	known, isKnown := addonIdentities[name]
	core := slices.Contains(coreAddons, name)
	if meant := spelling.Typo(name, slices.Concat(coreAddons, slices.Sorted(maps.Keys(addonIdentities)))); meant != "" {
		ps.Addf("", "is not an EKS add-on; did you mean %s?", meant)
	} else if !addonNamePattern.MatchString(name) {
		ps.Addf("", "is not an add-on's name; take one from `aws eks describe-addon-versions`")
	}
	if a.Version != "" && !addonVersionPattern.MatchString(a.Version) && (core || isKnown || !vendorVersionPattern.MatchString(a.Version)) {
		ps.Addf("version", "%q is not an add-on version; take one from `aws eks describe-addon-versions --addon-name %s`", a.Version, name)
	}
	switch {
	case !a.hasRole():
	case core && !isKnown:
		ps.Addf("", "takes no role; keep only version and configuration")
	case isKnown && (a.Namespace != known.namespace || a.ServiceAccount != known.serviceAccounts[0]):
		ps.Addf("serviceAccount", "EKS installs this add-on as %s in %s; name those, or leave serviceAccount and namespace out", known.serviceAccounts[0], known.namespace)
	case a.RoleARN == "":
		ps = append(ps, a.roleSpec().Validate(region)...)
	case a.grants():
		ps.Addf("roleArn", "is a role that the stack does not change, so policyArns and policy would do nothing; give it those yourself, and remove them")
	default:
		account.CheckARN(&ps, "roleArn", a.RoleARN, region, "iam", "role")
	}
	return ps
}

func (s Spec) addonWarnings(name string) (ps bridge.Problems) {
	switch a := s.ManagedAddons[name]; {
	case slices.Contains(coreAddons, name) && s.onlyAutoMode():
		ps.Addf("", "is left out, since Auto Mode's nodes have it built in and there are no others; set it to null")
	case name == "aws-ebs-csi-driver" && s.onlyAutoMode():
		ps.Addf("", "is needless, since Auto Mode has block storage of its own, as ebs.csi.eks.amazonaws.com; set it to null")
	case a.hasRole() && a.RoleARN == "" && !a.grants() && addonIdentities[name].policies == nil:
		ps.Addf("", "has a role that may do nothing; say what it may reach in policy or policyArns")
	case name == kubeProxy && a.Version != "" && minor(trimVersion(a.Version)) != minor(s.Version):
		ps.Addf("version", "%s is not of Kubernetes %s, and EKS offers kube-proxy only up to three minors behind the cluster; pin a v%[2]s, or remove it", a.Version, s.Version)
	}
	return append(ps, s.configurationWarnings(name)...)
}
