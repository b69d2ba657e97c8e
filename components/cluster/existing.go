package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/state"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

func (b *builder) notFoundError(others []string) error {
	advice := "check the name, aws:region and the credentials"
	if nearest, found := spelling.Nearest(b.args.Name, others); found {
		advice += "; did you mean " + nearest + "?"
	}
	return fmt.Errorf("cluster.name: account %s has no EKS cluster %s in %s; %s", b.account.ID, b.args.Name, b.account.Region, advice)
}

// checkOwnership refuses a change of mind about whose the cluster is.
func (b *builder) checkOwnership(ps *bridge.Problems) {
	switch {
	case b.args.Existing && !b.pinned.Foreign:
		ps.Addf("cluster.existing", "this stack built %s, and would now delete it with its network; "+
			"remove the setting, which is for a new stack on a cluster that something else manages", b.pinned.Name)
	case !b.args.Existing && b.pinned.Foreign:
		ps.Addf("cluster.existing", "this stack did not build %s, and cannot take it over; "+
			"set it to true to bridge that cluster, or make a new stack with another cluster.name", b.pinned.Name)
	}
}

// takesAccessEntries is false for CONFIG_MAP, and for a cluster from before EKS had modes.
func (b *builder) takesAccessEntries() bool {
	return !b.args.Existing || len(b.live.AccessConfigs) > 0 && strings.HasPrefix(b.live.AccessConfigs[0].AuthenticationMode, "API")
}

// checkUsable reports what the settings ask of the existing cluster that it cannot give.
func (b *builder) checkUsable() bridge.Problems {
	var ps bridge.Problems
	live := b.live
	if live.Endpoint == "" || len(live.CertificateAuthorities) == 0 || len(live.Identities) == 0 || len(live.Identities[0].Oidcs) == 0 {
		ps.Addf("cluster.name", "%s is %s, and has no endpoint or no OIDC issuer; wait until it is ACTIVE, "+
			"or name a cluster that runs in the region", b.args.Name, live.Status)
		return ps
	}
	if b.takesAccessEntries() {
		return nil
	}
	needs := distinct(b.args.NeedAccessEntries)
	if len(b.args.Admins) > 0 {
		needs = append(needs, "cluster.admins")
	}
	if len(b.args.Access) > 0 {
		needs = append(needs, "cluster.access")
	}
	for _, setting := range needs {
		ps.Addf(setting, "needs an access entry, but %s knows only the aws-auth ConfigMap; do without it, or turn entries on, which cannot be undone: "+
			"`aws eks update-cluster-config --name %[1]s --region %s --access-config authenticationMode=API_AND_CONFIG_MAP`", b.args.Name, b.account.Region)
	}
	return ps
}

// useExisting gives the outputs of the existing cluster, and declares the little that the bridge needs on it.
func (b *builder) useExisting() error {
	text := func(s string) pulumi.StringOutput { return pulumi.String(s).ToStringOutput() }
	c, live, vpc := b.component, b.live, b.live.VpcConfig
	c.Name, c.Endpoint, c.Version, c.VPCID = text(b.args.Name), text(live.Endpoint), text(live.Version), text(vpc.VpcId)
	c.CertificateAuthority, c.OIDCIssuer = text(live.CertificateAuthorities[0].Data), text(live.Identities[0].Oidcs[0].Issuer)
	c.SecurityGroupID, c.EndpointSecurityGroupID = text(vpc.ClusterSecurityGroupId), text(vpc.ClusterSecurityGroupId)
	// A lone additional group is the control plane's own, as eksctl and Terraform's module make it. EKS's is on the nodes too.
	if len(vpc.SecurityGroupIds) == 1 {
		c.EndpointSecurityGroupID = text(vpc.SecurityGroupIds[0])
	}

	// Not an error: its owner upgrades it without asking this stack.
	if stated := b.args.Version; stated != "" && stated != live.Version {
		if err := b.warnf("cluster.version: is %s, but %s runs %s, which is what is published; set it to %[3]q, so that the offline checks use it",
			stated, b.args.Name, live.Version); err != nil {
			return err
		}
	}

	agent, err := b.installAgentIfAbsent()
	if err != nil {
		return err
	}
	rules, err := b.privateAccess()
	if err != nil {
		return err
	}
	c.ARN, c.AccessRoleARN, c.Ready = outputs.After(b.ctx, text(live.Arn), agent...), text(""), slices.Concat(rules, agent)
	if !b.takesAccessEntries() {
		return nil
	}
	role, _, err := b.role("access", aws.TrustDeployers(b.deployers))
	if err != nil {
		return err
	}
	access, err := b.access(role.Arn, c.Name)
	c.AccessRoleARN, c.Ready = role.Arn, append(c.Ready, access...)
	return err
}

// installAgentIfAbsent declares the Pod Identity agent where it is wanted and was not there. It is retained, since other
// pods come to rely on it.
func (b *builder) installAgentIfAbsent() ([]pulumi.Resource, error) {
	if !b.args.PodIdentity {
		return nil, nil
	}
	_, err := eks.LookupAddon(b.ctx, &eks.LookupAddonArgs{ClusterName: b.args.Name, AddonName: podIdentityAgent}, b.parent)
	found, err := aws.Found(err)
	if err != nil {
		return nil, fmt.Errorf("identity: looking for %s on %s: %w", podIdentityAgent, b.args.Name, err)
	}
	name := b.name + "-" + podIdentityAgent
	foundAtFirst, err := state.PinAtCreate(b.ctx, name+"-found", found, b.component)
	if err != nil || found && foundAtFirst {
		return nil, err
	}
	// With no version, the cluster's owner is free to upgrade it.
	agent, err := eks.NewAddon(b.ctx, name, &eks.AddonArgs{
		ClusterName: pulumi.String(b.args.Name),
		AddonName:   pulumi.String(podIdentityAgent),
		Tags:        b.tags(),
	}, b.parent, pulumi.RetainOnDelete(true))
	return []pulumi.Resource{agent}, err
}

// hasForeignEntry reports, with a warning, a principal who had an access entry before the settings listed them.
// EKS allows only one, and whatever we added to it a destroy would take away, so it is left alone.
func (b *builder) hasForeignEntry(name, principal string, hasEntry bool) (bool, error) {
	if !b.args.Existing || outputs.IsUnknown(principal) {
		return false, nil
	}
	if found, err := state.PinAtCreate(b.ctx, name+"-found", hasEntry, b.component); err != nil || !found {
		return false, err
	}
	return true, b.warnf("cluster: %s had an access entry on %s before this stack listed it, so the stack grants it nothing; "+
		"manage it where it was made, and remove it from cluster.admins and cluster.access", principal, b.args.Name)
}
