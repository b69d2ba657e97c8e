package platform

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumix"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/fleet"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
)

// declareHub declares a hub's roles, and its offer to spokes.
func (b *builder) declareHub(pods iam.Cluster) error {
	s, g := b.args.Spec, b.args.GitOps
	if b.Hub = (pulumi.Map{}).ToMapOutput(); g.Mode != hub {
		return nil
	}
	spec := g.HubSpec
	if len(spec.SpokeAccounts) == 0 {
		spec.SpokeAccounts = []string{b.account.ID}
	}
	if len(spec.SpokeDeployers) == 0 {
		spec.SpokeDeployers = b.Cluster.Deployers
	}
	roles, err := fleet.NewHub(b.ctx, b.name+"-hub", &fleet.HubArgs{
		HubSpec: spec, Cluster: pods, Target: b.Target, Namespace: g.Namespace, ServiceAccounts: g.serviceAccounts(),
		RoleARN: g.givenRole(), Flux: g.Engine == engineFlux, PermissionsBoundary: s.PermissionsBoundary, Tags: s.Tags,
	}, b.parent)
	if err != nil {
		return err
	}
	b.engineRole = roles.RoleARN
	b.Hub = pulumix.Cast[pulumi.MapOutput](outputs.Apply5(b.Cluster.Endpoint, b.Cluster.CertificateAuthority, roles.RoleARN, roles.RegistrarRoleARN, b.Cluster.VPCRanges(b.ctx),
		func(server, ca, role, registrar string, ranges []string) (map[string]any, error) {
			return fleet.Offer{
				ClusterName: s.Cluster.Name, Region: b.account.Region, Server: server, CertificateAuthority: ca,
				Namespace: g.Namespace, RoleARN: role, RegistrarRoleARN: registrar, CIDRs: ranges,
				Engine: g.Engine, Capability: g.capability() != "", SpokeAccounts: spec.SpokeAccounts, SpokeDeployers: spec.SpokeDeployers,
			}.Output()
		}))
	return nil
}

// joinsHub is true for a spoke, except in a destroy that goes on without the hub.
func (b *builder) joinsHub() bool { return b.hub.Server != "" }

// findHub learns of a spoke's hub, and refuses a spoke that could not join it. It runs before anything is declared.
// With the hub in teardown.skip, a destroy is let through; an update that left the hub out would unregister the spoke.
func (b *builder) findHub() error {
	switch {
	case b.args.GitOps.Mode != spoke:
		return nil
	case !b.args.Teardown.skips("hub"):
		return b.readHub()
	}
	err := b.requireHubStack()
	if err == nil {
		err = b.readHub()
	}
	if err == nil {
		return nil
	}
	b.hub = fleet.Offer{}
	return b.failUnlessDestroying(err)
}

// requireHubStack asks the engine directly: a StackReference to a stack that is gone would fail the whole operation.
func (b *builder) requireHubStack() error {
	stack := b.args.GitOps.Hub.Stack
	if stack == "" {
		return nil
	}
	// The engine's error reaches a program only as text, so its words are matched, here and nowhere else. Any other
	// error is the StackReference's to report.
	err := b.ctx.Invoke("pulumi:pulumi:readStackOutputs", map[string]any{"name": stack}, &struct{}{})
	if err != nil && strings.Contains(err.Error(), "unknown stack") {
		return fmt.Errorf("gitops.hub.stack: there is no stack %s; name the hub's as `pulumi stack ls --all` does, or destroy this one", stack)
	}
	return nil
}

func (b *builder) readHub() (err error) {
	g := b.args.GitOps
	var ps bridge.Problems
	if b.hub = g.Hub.Offer; g.Hub.Stack != "" {
		if b.hub, err = fleet.ReadOffer(b.ctx, b.name+"-hub", g.Hub.Stack, b.parent); err != nil {
			return fmt.Errorf("gitops.hub.stack: %w. If the hub is gone for good, see teardown.skip", err)
		}
		ps.Nest("gitops.hub", b.hub.Validate(b.account.Region))
	}
	h := &b.hub
	h.Namespace = cmp.Or(h.Namespace, g.Namespace)
	if h.Engine != "" && h.Engine != g.Engine {
		ps.Addf("gitops.engine", "is %s, but the hub runs %s; set it to that", g.Engine, h.Engine)
	}
	if len(h.SpokeAccounts) > 0 && !slices.Contains(h.SpokeAccounts, b.account.ID) {
		ps.Addf("gitops.hub", "does not serve account %s; add it to gitops.spokeAccounts on the hub, and run `pulumi up` there", b.account.ID)
	}
	if _, err := b.account.Deployer(h.SpokeDeployers); err != nil {
		ps.Addf("gitops.hub", "lets only %s register spokes, and you are %s; add your role's or user's IAM ARN to gitops.spokeDeployers "+
			"on the hub, and run `pulumi up` there", strings.Join(h.SpokeDeployers, ", "), b.account.Caller)
	}
	if h.ClusterName == b.args.Cluster.Name && h.Region == b.account.Region && strings.Contains(h.RegistrarRoleARN, ":"+b.account.ID+":") {
		ps.Addf("cluster.name", "%s is the hub itself; give the spoke another name", h.ClusterName)
	}
	own, _ := netip.ParsePrefix(b.args.Network.CIDR)
	for _, text := range b.hubRanges() {
		if theirs, _ := netip.ParsePrefix(text); own.Overlaps(theirs) {
			ps.Addf("network.cidr", "%s overlaps the hub's %s, so nothing could route from the hub to the private endpoint; choose another range", own, theirs)
		}
	}
	return ps.Err()
}

// hubRanges returns those that a spoke's private endpoint lets in for the hub's sake.
func (b *builder) hubRanges() []string {
	switch s := b.args.Spec; {
	case s.GitOps.Mode != spoke:
	case len(s.GitOps.Hub.CIDRs) > 0:
		return s.GitOps.Hub.CIDRs
	case !s.Cluster.Existing && !*s.Cluster.PublicEndpoint:
		return b.hub.CIDRs
	}
	return nil
}

// grantEngineAccess lets an engine's role into the cluster, and returns the role that the engine arrives as.
func (b *builder) grantEngineAccess(role string, direct, hasEntry bool) (pulumi.StringOutput, error) {
	s := b.args.Spec
	args := &fleet.SpokeArgs{
		ClusterName: s.Cluster.Name, ClusterARN: b.Cluster.ARN, HubRoleARN: role, Direct: direct, HasEntry: hasEntry,
		PermissionsBoundary: s.PermissionsBoundary, Tags: s.Tags,
	}
	if !s.GitOps.Secret.ClusterResources {
		args.Namespaces = s.GitOps.Secret.Namespaces
	}
	access, err := fleet.NewSpoke(b.ctx, b.name+"-spoke", args, b.parent)
	if err != nil {
		return pulumi.StringOutput{}, err
	}
	return access.RoleARN, nil
}

// hubTarget is the way into the hub, as its registrar. It waits for nothing of the spoke's, so that a preview can
// already tell a name that is taken.
func (b *builder) hubTarget() (*target.Target, error) {
	h := b.hub
	b.hubKubeconfig = b.Cluster.KubeconfigFor(cluster.Remote{
		Name: pulumi.String(h.ClusterName), Region: pulumi.String(h.Region), Endpoint: pulumi.String(h.Server),
		CertificateAuthority: pulumi.String(h.CertificateAuthority), RoleARN: pulumi.String(h.RegistrarRoleARN),
	})
	return target.New(b.ctx, b.name+"-hub-target", &target.Args{
		Kubeconfig: b.hubKubeconfig, ClusterID: pulumi.String(h.Server), Namespaces: []string{h.Namespace},
	}, b.parent)
}
