package eksctl

import (
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

const (
	vpcCNI    = "vpc-cni"
	ebsDriver = "aws-ebs-csi-driver"
	efsDriver = "aws-efs-csi-driver"
)

// addonAccounts has the service account of each EKS add-on that the stack gives a role without being told whose.
var addonAccounts = map[string]string{
	vpcCNI:                              "kube-system/aws-node",
	ebsDriver:                           "kube-system/ebs-csi-controller-sa",
	efsDriver:                           "kube-system/efs-csi-controller-sa",
	"aws-fsx-csi-driver":                "kube-system/fsx-csi-controller-sa",
	"aws-network-flow-monitoring-agent": "amazon-network-flow-monitor/aws-network-flow-monitor-agent-service-account",
	"aws-mountpoint-s3-csi-driver":      "kube-system/s3-csi-driver-sa",
	"amazon-cloudwatch-observability":   "amazon-cloudwatch/cloudwatch-agent",
}

func (c *converter) managedAddon(name string) *setting { return c.cluster.At("managedAddons", name) }

func (c *converter) managedAddons() {
	for _, addon := range c.file.Get("addons").Items() {
		name := strings.ToLower(required(addon.Get("name"), vpcCNI))
		to := c.managedAddon(name)
		if to.IsSet() {
			addon.Get("name").Refusef("%s is listed twice; join the entries", name)
		}
		to.Set(map[string]any{}, addon, addon.Get("name"))
		switch version := addon.Get("version"); {
		case version.Text() == "latest":
			version.Changef("the version is EKS's default for the cluster, which may not be the newest")
		case c.upgraded:
			version.Dropf(forOldVersion)
		default:
			to.At("version").Text(version).Optional()
		}
		configuration(to.At("configuration"), addon.Get("configurationValues"))
		if conflicts := addon.Get("resolveConflicts"); strings.EqualFold(conflicts.Text(), "overwrite") {
			conflicts.Holds()
		}
		c.addonRole(name, addon)
	}

	// With an OIDC provider, eksctl takes the CNI's policy off the nodes.
	oidc := c.file.Get("iam", "withOIDC")
	if always(oidc, true, "the cluster always has an IAM OIDC provider"); oidc.Is(true) && len(c.groups) > 0 {
		c.giveCNIRole(oidc)
	}
	disabled := c.file.Get("addonsConfig", "disableDefaultAddons")
	always(disabled, false, "vpc-cni, kube-proxy and coredns are installed where they are needed")
	if !disabled.Is(true) && !c.managedAddon("metrics-server").IsSet() {
		disabled.Changef("eksctl's default add-ons include metrics-server; here it takes addons.metrics-server")
	}
}

func (c *converter) giveCNIRole(from *field) {
	if cni := c.managedAddon(vpcCNI); !cni.At("roleArn").IsSet() {
		cni.At("serviceAccount").Set("aws-node", from).Comment("gives the CNI a role of its own")
	}
}

// configuration reads an add-on's values, which are JSON or YAML inside a text.
func configuration(to *setting, values *field) {
	if values.IsMap() {
		to.Document(values)
		return
	}
	var parsed map[string]any
	if err := yamldoc.CheckAliases([]byte(values.Raw())); err != nil {
		values.Refusef("%v", err)
	} else if err := yaml.Unmarshal([]byte(values.Raw()), &parsed); err != nil {
		values.Refusef("is not a JSON or YAML map: %v", err)
	} else if values.Holds(); len(parsed) > 0 {
		to.Set(parsed, values)
		noteVariables(values)
	}
}

func (c *converter) addonRole(name string, addon *field) {
	to := c.managedAddon(name)
	namespace, account, known := strings.Cut(addonAccounts[name], "/")
	if given := addon.Get("namespaceConfig", "namespace"); given.Text() == namespace {
		given.Holds()
	}
	if useDefault := addon.Get("useDefaultPodIdentityAssociations"); known || !useDefault.Is(true) {
		if useDefault.Holds(); useDefault.Is(true) && name == vpcCNI {
			c.giveCNIRole(useDefault)
		}
	}
	own := grant{addon.Get("attachPolicyARNs"), addon.Get("attachPolicy"), addon.Get("wellKnownPolicies"), addon.Get("serviceAccountRoleARN")}
	if known {
		c.grantAddon(name, own)
	} else {
		for _, f := range []*field{own.arns, own.document, own.presets, own.role} {
			f.Dropf("the file does not name the add-on's service account; set serviceAccount and namespace under cluster.managedAddons.%s, with these", name)
		}
	}
	for _, association := range addon.Get("podIdentityAssociations").Items() {
		w := podIdentity(association)
		switch {
		case known && w.name.Text() == account:
			w.name.Holds()
			w.namespace.Holds()
		case !known && !to.At("serviceAccount").IsSet():
			to.At("serviceAccount").Text(w.name)
			to.At("namespace").Text(w.namespace)
		default:
			association.Dropf("an add-on has one role; give this service account its own under roles")
			continue
		}
		c.grantAddon(name, w.grant)
	}
}

// grantAddon gives an EKS add-on's role what g allows, beside what the add-on needs.
func (c *converter) grantAddon(name string, g grant) {
	to := c.managedAddon(name)
	if to.At("roleArn").Text(g.role).IsSet() {
		for _, f := range []*field{g.arns, g.document, g.presets} {
			f.Dropf("the add-on uses a role that exists")
		}
		return
	}
	c.allow(to, g, name)
}
