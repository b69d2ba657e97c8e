package fleet

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/target"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
)

// spokePath is the IAM path of every spoke's role, and all that a hub's role may assume.
const spokePath = "/gitops-bridge/spoke/"

// HubSpec says who may join a hub.
type HubSpec struct {
	// For a hub: the accounts, in quotes, whose spokes it may reach. The default is its own.
	SpokeAccounts []string `json:"spokeAccounts,omitempty"`
	// For a hub: the IAM roles and users that may register spokes. They must exist. The default is the hub's own deployers.
	SpokeDeployers []string `json:"spokeDeployers,omitempty"`
}

// Validate reports what is wrong with s in region. An empty region skips the checks that need one.
func (s HubSpec) Validate(region string) bridge.Problems {
	var ps bridge.Problems
	for i, id := range s.SpokeAccounts {
		if !accountID.MatchString(id) {
			ps.Addf(fmt.Sprintf("spokeAccounts[%d]", i), "%q is not an account's ID; write its 12 digits in quotes, since YAML drops a leading 0", id)
		}
	}
	for i, arn := range s.SpokeDeployers {
		account.CheckPrincipal(&ps, fmt.Sprintf("spokeDeployers[%d]", i), arn, region)
	}
	if len(aws.TrustDeployers(s.SpokeDeployers)) > aws.MaxTrustSize {
		ps.Addf("spokeDeployers", "does not fit a trust policy's %d characters; list one shared role for each account", aws.MaxTrustSize)
	}
	return ps
}

// HubArgs are the inputs of NewHub.
type HubArgs struct {
	// HubSpec's SpokeDeployers is required.
	HubSpec
	// Cluster is the hub. Its ARN is required.
	Cluster iam.Cluster
	// Target is the way into it. Required.
	Target *target.Target
	// Namespace is the GitOps engine's. Required.
	Namespace string
	// ServiceAccounts are the engine's, which get a role. Required without RoleARN.
	ServiceAccounts []string
	// RoleARN is a role that the engine has already. None is then created.
	RoleARN string
	// Flux says that the engine is Flux, which assumes no role, and to which spokes write other objects.
	Flux bool
	// PermissionsBoundary is the ARN of the policy that limits the roles.
	PermissionsBoundary string            `late:"true"`
	Tags                map[string]string `late:"true"`
}

// Hub is the roles of a cluster whose GitOps engine serves others.
type Hub struct {
	pulumi.ResourceState

	// RoleARN is the engine's role. It names no spoke, so a new one needs no change to it.
	RoleARN pulumi.StringOutput `pulumi:"roleArn"`
	// RegistrarRoleARN is what spokes' deployers assume. It has rights only in the engine's namespace.
	RegistrarRoleARN pulumi.StringOutput `pulumi:"registrarRoleArn"`
}

func (a *HubArgs) validate(region string) error {
	ps := slices.Concat(a.Validate(region), aws.CheckTags(a.Tags))
	kube.CheckLabel(&ps, "Namespace", a.Namespace)
	account.CheckBoundary(&ps, "PermissionsBoundary", a.PermissionsBoundary, region)
	if len(a.SpokeDeployers) == 0 {
		ps.Addf("SpokeDeployers", "is required; list who may register spokes, such as the Deployers of the hub's cluster.Cluster")
	}
	if a.Cluster.Name == "" || a.Cluster.ARN == nil || a.Target == nil {
		ps.Addf("", "Cluster.Name, Cluster.ARN and Target are required; pass those of the hub")
	}
	if a.RoleARN != "" {
		account.CheckARN(&ps, "RoleARN", a.RoleARN, region, "iam", "role")
	} else if len(a.ServiceAccounts) == 0 {
		ps.Addf("ServiceAccounts", "is required; pass argocd.ServiceAccounts() or flux.HubServiceAccounts()")
	}
	return ps.Err()
}

// NewHub creates the engine's role and the registrar's.
func NewHub(ctx *pulumi.Context, name string, args *HubArgs, opts ...pulumi.ResourceOption) (*Hub, error) {
	args, opts, err := outputs.ResolveArgs(ctx, args, opts)
	if err != nil {
		return nil, err
	}
	h := &Hub{}
	if err := ctx.RegisterComponentResource("gitops-bridge:index:Hub", name, h, opts...); err != nil {
		return nil, err
	}
	acct, err := account.Lookup(ctx, h)
	if err != nil {
		return nil, err
	}
	if err := args.validate(acct.Region); err != nil {
		return nil, err
	}
	if h.RoleARN, err = h.role(acct.Share(ctx), name, args, acct); err != nil {
		return nil, err
	}
	if h.RegistrarRoleARN, err = h.registrar(ctx, name+"-registrar", args, acct); err != nil {
		return nil, err
	}
	return h, ctx.RegisterResourceOutputs(h, pulumi.Map{"roleArn": h.RoleARN, "registrarRoleArn": h.RegistrarRoleARN})
}

// A Pod Identity session carries tags, and cannot assume another role without passing them on.
var chainActions = []string{"sts:AssumeRole", "sts:TagSession"}

func (h *Hub) role(ctx *pulumi.Context, name string, args *HubArgs, acct account.Account) (pulumi.StringOutput, error) {
	if args.RoleARN != "" {
		return pulumi.String(args.RoleARN).ToStringOutput(), nil
	}
	accounts := args.SpokeAccounts
	if len(accounts) == 0 {
		accounts = []string{acct.ID}
	}
	var spokes []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(accounts))) {
		spokes = append(spokes, account.Of(id, acct.Region).ARN("iam", "role"+spokePath+"*"))
	}
	policies := map[string]pulumi.StringInput{}
	if !args.Flux {
		policies["spokes"] = pulumi.String(aws.PolicyDocument(aws.Allow{Action: chainActions, Resource: spokes}))
	}
	role, err := iam.New(ctx, name, &iam.Args{
		Spec:                iam.Spec{Namespace: args.Namespace, ServiceAccount: args.ServiceAccounts[0]},
		MoreServiceAccounts: args.ServiceAccounts[1:],
		Cluster:             args.Cluster,
		Purpose:             aws.HubRole,
		InlinePolicies:      policies,
		PermissionsBoundary: args.PermissionsBoundary,
		Tags:                args.Tags,
	}, pulumi.Parent(h))
	if err != nil {
		return pulumi.StringOutput{}, err
	}
	return role.ARN, nil
}
