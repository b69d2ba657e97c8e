package fleet

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
)

// SpokeArgs are the inputs of NewSpoke.
type SpokeArgs struct {
	// ClusterName and ClusterARN are the spoke's in EKS. Required.
	ClusterName string
	ClusterARN  pulumi.StringInput
	// HubRoleARN is the role of the hub's engine. Required.
	HubRoleARN string `late:"true"`
	// Direct lets that role in itself, for an engine that cannot assume another: Flux, and the Argo CD that EKS manages.
	Direct bool
	// HasEntry says that the role has its access entry already, as a capability's has in its own cluster. It needs Direct.
	HasEntry bool
	// Namespaces are all that the hub may touch. The default is the whole cluster.
	Namespaces []string
	// PermissionsBoundary is the ARN of the policy that limits the spoke's role.
	PermissionsBoundary string            `late:"true"`
	Tags                map[string]string `late:"true"`
}

// Spoke is a hub's access to one cluster.
type Spoke struct {
	pulumi.ResourceState

	// RoleARN is the role that is let in. It waits until it is.
	RoleARN pulumi.StringOutput `pulumi:"roleArn"`
}

func (a *SpokeArgs) validate(region string) error {
	ps := aws.CheckTags(a.Tags)
	if a.ClusterName == "" || a.ClusterARN == nil {
		ps.Addf("", "ClusterName and ClusterARN are required; pass those of a cluster.Cluster")
	}
	if a.HasEntry && !a.Direct {
		ps.Addf("HasEntry", "is about the hub's own role; set Direct too")
	}
	for i, namespace := range a.Namespaces {
		kube.CheckLabel(&ps, fmt.Sprintf("Namespaces[%d]", i), namespace)
	}
	account.CheckARN(&ps, "HubRoleARN", a.HubRoleARN, region, "iam", "role")
	account.CheckBoundary(&ps, "PermissionsBoundary", a.PermissionsBoundary, region)
	return ps.Err()
}

// NewSpoke lets a hub's engine administer a cluster, through a role that can do nothing in AWS itself.
func NewSpoke(ctx *pulumi.Context, name string, args *SpokeArgs, opts ...pulumi.ResourceOption) (*Spoke, error) {
	args, opts, err := outputs.ResolveArgs(ctx, args, opts)
	if err != nil {
		return nil, err
	}
	s := &Spoke{}
	if err := ctx.RegisterComponentResource("gitops-bridge:index:Spoke", name, s, opts...); err != nil {
		return nil, err
	}
	acct, err := account.Lookup(ctx, s)
	if err != nil {
		return nil, err
	}
	if err := args.validate(acct.Region); err != nil {
		return nil, err
	}
	principal := outputs.Text(args.HubRoleARN)
	if !args.Direct {
		role, err := iam.NewRole(ctx, name, &iam.RoleArgs{
			Name: pulumi.String(aws.RoleName(args.ClusterName, acct.Region, "spoke")),
			Path: pulumi.String(spokePath),
			AssumeRolePolicy: pulumi.String(aws.PolicyDocument(aws.Allow{
				Principal: map[string][]string{"AWS": {args.HubRoleARN}}, Action: chainActions,
			})),
			PermissionsBoundary: outputs.Optional(args.PermissionsBoundary),
			Tags:                aws.Tags(args.Tags),
		}, pulumi.Parent(s))
		if err != nil {
			return nil, err
		}
		principal = role.Arn
	}
	grant, err := s.grantAccess(ctx, name, args, principal, acct.Partition)
	if err != nil {
		return nil, err
	}
	s.RoleARN = outputs.After(ctx, principal, grant)
	return s, ctx.RegisterResourceOutputs(s, pulumi.Map{"roleArn": s.RoleARN})
}

func (s *Spoke) grantAccess(ctx *pulumi.Context, name string, args *SpokeArgs, principal pulumi.StringOutput, partition string) (pulumi.Resource, error) {
	// A replacement that was made first would be undone when the old one is deleted.
	opts := pulumi.Composite(pulumi.Parent(s), pulumi.DeleteBeforeReplace(true))
	cluster := outputs.WaitFor(pulumi.String(args.ClusterName), args.ClusterARN)
	if !args.HasEntry {
		entry, err := eks.NewAccessEntry(ctx, name, &eks.AccessEntryArgs{
			ClusterName: cluster, PrincipalArn: principal, Type: pulumi.String("STANDARD"), Tags: aws.Tags(args.Tags),
		}, opts)
		if err != nil {
			return nil, err
		}
		cluster, principal = entry.ClusterName, entry.PrincipalArn
	}
	scope := eks.AccessPolicyAssociationAccessScopeArgs{Type: pulumi.String("cluster")}
	if len(args.Namespaces) > 0 {
		scope.Type, scope.Namespaces = pulumi.String("namespace"), pulumi.ToStringArray(slices.Compact(slices.Sorted(slices.Values(args.Namespaces))))
	}
	return eks.NewAccessPolicyAssociation(ctx, name, &eks.AccessPolicyAssociationArgs{
		ClusterName: cluster, PrincipalArn: principal, AccessScope: scope,
		PolicyArn: pulumi.Sprintf("arn:%s:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy", partition),
	}, opts)
}
