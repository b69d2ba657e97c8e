package cluster

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/cloudwatch"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/state"
)

const (
	wouldReplace    = "which would replace the cluster and all that runs in it; put it back, then make a new stack or destroy this one"
	wouldUnregister = "which would take this stack's roles and metadata from the first cluster; put it back, and make a new stack for the other"
)

// pinned is what was so when the stack was created. It is kept in state.
type pinned struct {
	Name    string `json:"name"`
	Region  string `json:"region"`
	Account string `json:"account"`
	Creator string `json:"creator"`
	// FoundLogGroup says that the log group was there before the stack, which therefore never deletes it.
	FoundLogGroup bool `json:"foundLogGroup"`
	// Foreign says that the cluster is not the stack's own.
	Foreign bool `json:"foreign,omitempty"`
}

// liveState is what exists already, in AWS and in state.
type liveState struct {
	pinned         pinned
	deployers      []string
	live           *eks.LookupClusterResult
	liveGroups     map[string]liveGroup
	importLogGroup bool
}

// preflight looks at what exists, and refuses a caller who is not a deployer or an edit that the cluster would
// not survive. It runs before any AWS resource is declared.
func (b *builder) preflight() error {
	creator, err := b.account.Deployer(b.args.Deployers)
	if err != nil {
		return err
	}
	if creator == "" { // A session's ARN lacks its role's path, which a trust policy needs.
		session, err := iam.GetSessionContext(b.ctx, &iam.GetSessionContextArgs{Arn: b.account.Caller}, b.parent)
		if err != nil {
			return fmt.Errorf("cluster.deployers: finding your role needs iam:GetRole; allow it, or list the deployers: %w", err)
		}
		creator = session.IssuerArn
	}
	if err := b.findLive(); err != nil {
		return err
	}
	// A stack that only forgot to say existing must stay free to say it.
	foreign := b.args.Existing || b.live != nil && b.live.Tags[keyTag] == ""
	now := pinned{b.args.Name, b.account.Region, b.account.ID, creator, b.importLogGroup, foreign}
	if b.pinned, err = state.PinAtCreate(b.ctx, b.name+"-origin", now, b.component); err != nil {
		return err
	}
	if b.deployers = b.args.Deployers; len(b.deployers) == 0 {
		b.deployers = []string{b.pinned.Creator}
	}
	if err := b.checkEdits().Err(); err != nil || !b.takesAccessEntries() {
		return err
	}
	_, err = b.account.Deployer(b.deployers)
	return err
}

func (b *builder) findLive() error {
	clusters, err := eks.GetClusters(b.ctx, b.parent)
	if err != nil {
		return fmt.Errorf("listing the region's EKS clusters: %w", err)
	}
	if !slices.Contains(clusters.Names, b.args.Name) {
		if b.args.Existing {
			return b.notFoundError(clusters.Names)
		}
		// EKS writes its last records after a cluster is gone, and so brings the group back.
		groups, err := cloudwatch.GetLogGroups(b.ctx, &cloudwatch.GetLogGroupsArgs{LogGroupNamePrefix: new(b.logGroupName())}, b.parent)
		if err != nil {
			return fmt.Errorf("looking for log group %s: %w", b.logGroupName(), err)
		}
		b.importLogGroup = slices.Contains(groups.LogGroupNames, b.logGroupName())
		return nil
	}
	if b.live, err = eks.LookupCluster(b.ctx, &eks.LookupClusterArgs{Name: b.args.Name}, b.parent); err != nil {
		return fmt.Errorf("reading cluster %s: %w", b.args.Name, err)
	}
	if b.args.Existing {
		return b.checkUsable().Err()
	}
	return b.findLiveGroups()
}

func (b *builder) checkEdits() bridge.Problems {
	var ps bridge.Problems
	remedy := wouldReplace
	if b.pinned.Foreign {
		remedy = wouldUnregister
	}
	fixed := func(path, was, now string) {
		if was != now && !outputs.IsUnknown(now) {
			ps.Addf(path, "changed from %s to %s, %s", was, now, remedy)
		}
	}
	if b.pinned.Account != b.account.ID {
		ps.Addf("accountId", "the stack is in account %s, but these credentials are of %s; use that account's", b.pinned.Account, b.account.ID)
	}
	fixed("aws:region", b.pinned.Region, b.account.Region)
	fixed("cluster.name", b.pinned.Name, b.args.Name)
	b.checkOwnership(&ps)
	if len(ps) > 0 || b.args.Existing {
		return ps
	}
	if b.checkGroupVersions(&ps); b.live == nil {
		return ps
	}
	checkUpgrade(&ps, b.live.Version, b.args.Version)
	if key, tagged := b.live.Tags[keyTag]; tagged {
		fixed("cluster.kmsKeyArn", key, b.keyChoice())
	}
	for _, network := range b.live.KubernetesNetworkConfigs {
		fixed("cluster.ipFamily", cmp.Or(network.IpFamily, "ipv4"), cmp.Or(b.args.IPFamily, "ipv4"))
		fixed("cluster.serviceCidr", network.ServiceIpv4Cidr, cmp.Or(b.args.ServiceCIDR, network.ServiceIpv4Cidr))
	}
	b.checkAutoModeEdit(&ps)
	return ps
}

// controlPlaneSubnets returns the caller's subnets, refusing those of another VPC or other zones than the live cluster's.
func (b *builder) controlPlaneSubnets() pulumi.StringArrayOutput {
	setting, subnets := "ControlPlaneSubnetIDs", b.args.ControlPlaneSubnetIDs
	if given := b.args.Spec.ControlPlaneSubnetIDs; len(given) > 0 {
		setting = "cluster.controlPlaneSubnetIds"
		subnets = b.givenSubnets(setting, given, 2)
	}
	return subnets.ToStringArrayOutput().ApplyT(func(ids []string) ([]string, error) {
		if len(distinct(ids)) < 2 {
			return nil, fmt.Errorf("ControlPlaneSubnetIDs: got %v, and EKS needs subnets in two zones; pass two", ids)
		}
		if b.live == nil || slices.Equal(distinct(ids), distinct(b.live.VpcConfig.SubnetIds)) {
			return ids, nil
		}
		was, err := b.zonesOf(b.live.VpcConfig.SubnetIds)
		if err != nil {
			return nil, err
		}
		now, err := b.zonesOf(ids)
		if err == nil && !slices.Equal(was, now) {
			err = fmt.Errorf("%s: cluster %s is in %v and EKS cannot move it to %v; "+
				"put the subnets back, or give a new cluster another name", setting, b.args.Name, was, now)
		}
		return ids, err
	}).(pulumi.StringArrayOutput)
}

// zonesOf returns the subnets' places, each as VPC and zone.
func (b *builder) zonesOf(ids []string) ([]string, error) {
	var places []string
	for _, id := range ids {
		subnet, err := b.subnet(id)
		if err != nil {
			return nil, err
		}
		places = append(places, subnet.VpcId+"/"+subnet.AvailabilityZone)
	}
	return distinct(places), nil
}
