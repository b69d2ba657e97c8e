package iam

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	awsiam "github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
)

// The ways in which a pod can get a role.
const (
	IRSA        = "irsa"
	PodIdentity = "pod-identity"
)

// The inline policy that holds Spec.Policy.
const specPolicyName = "inline"

var namePattern = regexp.MustCompile(`^[\w+=,.@-]+$`)

// Cluster is the EKS cluster whose pods use a role.
type Cluster struct {
	// Name is the cluster's name in EKS. It is part of the role's name.
	Name string
	// Identity is IRSA, the default, or PodIdentity.
	Identity string
	// OIDCProviderARN is required for IRSA.
	OIDCProviderARN pulumi.StringInput
	// ARN is required for Pod Identity. cluster.Cluster's also waits for the Pod Identity agent.
	ARN pulumi.StringInput
}

// Args are the inputs of New.
type Args struct {
	Spec
	Cluster Cluster
	// Purpose ends the role's name, after the cluster and the region. The default is the component's name.
	Purpose string
	// MoreServiceAccounts, of the same namespace, share the role.
	MoreServiceAccounts []string
	// SkipAssociations leaves the Pod Identity associations to the caller, as for an EKS add-on, which makes its own.
	SkipAssociations bool
	// InlinePolicies are further policy documents, by name. They may come from other resources.
	InlinePolicies map[string]pulumi.StringInput
	// PermissionsBoundary is the ARN of the policy that limits the role.
	PermissionsBoundary string            `late:"true"`
	Tags                map[string]string `late:"true"`
}

// Role is an IAM role for service accounts.
type Role struct {
	pulumi.ResourceState

	// ARN waits for the role's policies and associations too, so that it works once it is published.
	ARN pulumi.StringOutput `pulumi:"arn"`
	// Name is the role's in IAM.
	Name pulumi.StringOutput `pulumi:"name"`
}

func (a *Args) validate(purpose, region string) error {
	ps := append(a.Validate(region), aws.CheckTags(a.Tags)...)
	for i, name := range a.MoreServiceAccounts {
		kube.CheckSubdomain(&ps, fmt.Sprintf("MoreServiceAccounts[%d]", i), name)
	}
	for _, part := range [][2]string{{"Cluster.Name", a.Cluster.Name}, {"Purpose", purpose}} {
		if !namePattern.MatchString(part[1]) {
			ps.Addf(part[0], "%q cannot be part of a role's name; use letters, digits and _+=,.@-", part[1])
		}
	}
	switch identity := cmp.Or(a.Cluster.Identity, IRSA); {
	case a.RoleARN != "":
	case identity == IRSA && a.Cluster.OIDCProviderARN == nil:
		ps.Addf("Cluster.OIDCProviderARN", "is required for IRSA; pass the ARN of an oidc.Provider")
	case identity == PodIdentity && a.Cluster.ARN == nil:
		ps.Addf("Cluster.ARN", "is required for Pod Identity; pass the ARN of a cluster.Cluster")
	case identity != IRSA && identity != PodIdentity:
		ps.Addf("Cluster.Identity", "%q is not a choice; %s", identity, bridge.Suggest(identity, []string{IRSA, PodIdentity}))
	}
	if a.InlinePolicies[specPolicyName] != nil {
		ps.Addf("InlinePolicies."+specPolicyName, "is the name that Policy takes; choose another")
	}
	account.CheckBoundary(&ps, "PermissionsBoundary", a.PermissionsBoundary, region)
	return ps.Err()
}

// New creates the role, its policies and, under Pod Identity, an association for each service account. With RoleARN
// it creates nothing.
func New(ctx *pulumi.Context, name string, args *Args, opts ...pulumi.ResourceOption) (*Role, error) {
	args, opts, err := outputs.ResolveArgs(ctx, args, opts)
	if err != nil {
		return nil, err
	}
	r := &Role{}
	if err := ctx.RegisterComponentResource("gitops-bridge:index:Role", name, r, opts...); err != nil {
		return nil, err
	}
	acct, err := account.Lookup(ctx, r)
	if err != nil {
		return nil, err
	}
	purpose := cmp.Or(args.Purpose, name)
	if err := args.validate(purpose, acct.Region); err != nil {
		return nil, err
	}

	roleName := aws.RoleName(args.Cluster.Name, acct.Region, purpose)
	if args.RoleARN != "" {
		if args.RoleARN == acct.ARN("iam", "role/"+roleName) {
			return nil, fmt.Errorf("roleArn: %s is what this stack makes, and would delete once told that it exists; remove the setting", args.RoleARN)
		}
		r.ARN, r.Name = outputs.Text(args.RoleARN), outputs.Text(path.Base(args.RoleARN))
		return r, ctx.RegisterResourceOutputs(r, pulumi.Map{"arn": r.ARN, "name": r.Name})
	}

	serviceAccounts := slices.Compact(slices.Sorted(slices.Values(append([]string{args.ServiceAccount}, args.MoreServiceAccounts...))))
	trusted, trust := args.Cluster.OIDCProviderARN, irsaTrust
	if args.Cluster.Identity == PodIdentity {
		trusted, trust = args.Cluster.ARN, podIdentityTrust
	}
	role, err := awsiam.NewRole(ctx, name, &awsiam.RoleArgs{
		Name: pulumi.String(roleName),
		AssumeRolePolicy: trusted.ToStringOutput().ApplyT(func(arn string) (string, error) {
			return trust(arn, args.Namespace, serviceAccounts)
		}),
		PermissionsBoundary: outputs.Optional(args.PermissionsBoundary),
		Tags:                aws.Tags(args.Tags),
	}, pulumi.Parent(r))
	if err != nil {
		return nil, err
	}
	parts, err := r.grant(ctx, name, role, args, acct.Region)
	if err != nil {
		return nil, err
	}
	if args.Cluster.Identity == PodIdentity && !args.SkipAssociations {
		for _, serviceAccount := range serviceAccounts {
			association, err := eks.NewPodIdentityAssociation(ctx, name+"-pod-"+serviceAccount, &eks.PodIdentityAssociationArgs{
				ClusterName:    outputs.WaitFor(pulumi.String(args.Cluster.Name), args.Cluster.ARN),
				Namespace:      pulumi.String(args.Namespace),
				ServiceAccount: pulumi.String(serviceAccount),
				RoleArn:        role.Arn,
				Tags:           aws.Tags(args.Tags),
			}, pulumi.Parent(r))
			if err != nil {
				return nil, err
			}
			parts = append(parts, association)
		}
	}

	r.ARN, r.Name = outputs.After(ctx, role.Arn, parts...), role.Name
	return r, ctx.RegisterResourceOutputs(r, pulumi.Map{"arn": r.ARN, "name": r.Name})
}

// grant gives the role its managed and inline policies.
func (r *Role) grant(ctx *pulumi.Context, name string, role *awsiam.Role, args *Args, region string) ([]pulumi.Resource, error) {
	var grants []pulumi.Resource
	for _, arn := range args.managedPolicies() {
		attachment, err := awsiam.NewRolePolicyAttachment(ctx, name+"-attach-"+aws.ShortHash(arn), &awsiam.RolePolicyAttachmentArgs{
			Role:      role.Name,
			PolicyArn: pulumi.String(arn),
		}, pulumi.Parent(r))
		if err != nil {
			return nil, err
		}
		grants = append(grants, attachment)
	}

	documents := map[string]pulumi.StringInput{}
	maps.Copy(documents, args.InlinePolicies)
	if len(args.Policy) > 0 {
		documents[specPolicyName] = pulumi.String(args.document())
	}
	for _, key := range slices.Sorted(maps.Keys(documents)) {
		inline, err := awsiam.NewRolePolicy(ctx, name+"-policy-"+key, &awsiam.RolePolicyArgs{
			Name: pulumi.String(key),
			Role: role.Name,
			Policy: documents[key].ToStringOutput().ApplyT(func(document string) (string, error) {
				var ps bridge.Problems
				ps.Nest("InlinePolicies."+key, checkDocument(document, region))
				return document, ps.Err()
			}),
		}, pulumi.Parent(r))
		if err != nil {
			return nil, err
		}
		grants = append(grants, inline)
	}
	return grants, nil
}
