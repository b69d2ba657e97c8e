package platform

import (
	"errors"
	"maps"
	"slices"

	awsiam "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/addons"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/state"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/oidc"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
)

const vpcCNI = "vpc-cni"

func startsNodes(e catalog.Enabled) bool { return e.Addon.AWS.NodeRole != nil }

// provisionCluster builds the cluster or finds it, and makes the way into it.
func (b *builder) provisionCluster(selection catalog.Selection) (err error) {
	s := b.args.Spec
	args := &cluster.Args{
		Spec:                s.Cluster,
		PodIdentity:         s.Identity == iam.PodIdentity,
		Autoscaled:          selection.ResizesNodeGroups(),
		Protect:             s.Protect,
		NeedAccessEntries:   append(addons.NeedAccessEntries(selection), s.GitOps.needAccessEntries()...),
		ProviderRole:        b.args.ProviderRole,
		PermissionsBoundary: s.PermissionsBoundary,
		Tags:                s.Tags,
	}
	if s.Identity != iam.PodIdentity {
		args.IRSA = b.oidcProvider
	}
	if s.installsEngine() {
		args.SystemNamespaces = []string{s.GitOps.Namespace}
	}
	// The nodes that an add-on starts have a role of its making, whose policy for the CNI knows only IPv4.
	if cni := s.Cluster.ManagedAddons[vpcCNI]; s.usesIPv6() && !s.onlyAutoMode() && slices.ContainsFunc(selection.Enabled, startsNodes) {
		cni.ServiceAccount = "aws-node"
		args.ManagedAddons = map[string]cluster.ManagedAddon{}
		maps.Copy(args.ManagedAddons, s.Cluster.ManagedAddons)
		args.ManagedAddons[vpcCNI] = cni
	}
	args.PrivateAccessCIDRs = slices.Concat(s.Cluster.PrivateAccessCIDRs, b.hubRanges())
	// The cluster refuses this too, but only after a network is under way.
	wasExisting, err := state.PinAtCreate(b.ctx, b.name+"-existing", s.Cluster.Existing, b.Platform, b.parent)
	if err != nil {
		return err
	}
	if wasExisting && !s.Cluster.Existing {
		return errors.New("cluster.existing: this stack bridges a cluster that it did not build, and cannot start to own it; set it to true again, or destroy the stack first")
	}
	if !s.Cluster.Existing {
		if err := b.provisionNetwork(); err != nil {
			return err
		}
		args.VPCID, args.ControlPlaneSubnetIDs, args.NodeSubnetIDs = b.Network.VPCID, b.Network.ControlPlaneSubnetIDs, b.Network.PrivateSubnetIDs
		if args.PublicSubnetIDs = b.Network.PublicSubnetIDs; s.Network.PodCIDR != "" {
			args.PodSubnetIDs = b.Network.PodSubnetIDs
		}
	}
	if b.Cluster, err = cluster.New(b.ctx, b.name+"-cluster", args, b.parent); err != nil {
		return err
	}
	b.Target, err = target.New(b.ctx, b.name+"-target", &target.Args{
		Kubeconfig: b.Cluster.Kubeconfig, ClusterID: b.Cluster.Endpoint, Ready: b.Cluster.Ready, Retain: s.Cluster.Existing,
	}, b.parent)
	return err
}

// oidcProvider returns the ARN of the cluster's IAM OIDC provider, which it declares when it is first asked.
func (b *builder) oidcProvider(issuer pulumi.StringOutput) (_ pulumi.StringOutput, err error) {
	if b.oidc == nil {
		s := b.args.Spec
		b.oidc, err = oidc.New(b.ctx, b.name+"-oidc", &oidc.Args{
			Issuer: issuer, Reuse: s.Cluster.ReusesOIDCProvider(), Retain: s.Cluster.Existing, Tags: s.Tags,
		}, b.parent)
		if err != nil {
			return pulumi.StringOutput{}, err
		}
	}
	return b.oidc.ARN, nil
}

// grantFargateLogging lets the stack's own Fargate pods write where the add-on fargate-fluentbit sends their logs.
func (b *builder) grantFargateLogging(selection catalog.Selection, annotations pulumi.StringMapOutput) error {
	s := b.args.Spec
	i := slices.IndexFunc(selection.Enabled, func(e catalog.Enabled) bool { return e.Addon.Name == "fargate-fluentbit" })
	if i < 0 || len(s.Cluster.Fargate) == 0 {
		return nil
	}
	_, err := awsiam.NewRolePolicyAttachment(b.ctx, b.name+"-fargate-logging", &awsiam.RolePolicyAttachmentArgs{
		Role:      pulumi.String(aws.RoleName(s.Cluster.Name, b.account.Region, aws.FargateRole)),
		PolicyArn: annotations.MapIndex(pulumi.String(selection.Enabled[i].Addon.Prefix + "_iam_policy_arn")),
	}, b.parent, pulumi.DependsOn(b.Cluster.Ready))
	return err
}
