package fleet

import (
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	rbacv1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/rbac/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// registrarName is that of the Kubernetes group, its Role and its RoleBinding.
const registrarName = "gitops-bridge-registrar"

func rule(group string, verbs []string, resources ...string) rbacv1.PolicyRuleArgs {
	return rbacv1.PolicyRuleArgs{
		ApiGroups: pulumi.ToStringArray([]string{group}), Resources: pulumi.ToStringArray(resources), Verbs: pulumi.ToStringArray(verbs),
	}
}

// registrarRules allow what a spoke's stack writes on the hub, and what `gitops-bridge status` reads there.
func registrarRules(flux bool) rbacv1.PolicyRuleArray {
	read := []string{"get", "list", "watch"}
	write := []string{"get", "list", "watch", "create", "patch", "delete"}
	if flux {
		return rbacv1.PolicyRuleArray{
			rule("", write, "configmaps", "secrets"),
			rule("kustomize.toolkit.fluxcd.io", write, "kustomizations"),
			rule("source.toolkit.fluxcd.io", write, "gitrepositories", "helmrepositories"),
			rule("source.toolkit.fluxcd.io", []string{"list", "delete"}, "helmcharts"),
			rule("helm.toolkit.fluxcd.io", write, "helmreleases"),
		}
	}
	return rbacv1.PolicyRuleArray{rule("", write, "secrets"), rule("argoproj.io", read, "applications")}
}

// registrar returns the role's ARN, which waits until the role works. It gets Kubernetes RBAC and no EKS access
// policy, since even the narrowest that may write a Secret may also run pods as the engine.
func (h *Hub) registrar(ctx *pulumi.Context, name string, args *HubArgs, acct account.Account) (pulumi.StringOutput, error) {
	var none pulumi.StringOutput
	parent := pulumi.Parent(h)
	role, err := iam.NewRole(ctx, name, &iam.RoleArgs{
		Name:                pulumi.String(aws.RoleName(args.Cluster.Name, acct.Region, "registrar")),
		AssumeRolePolicy:    pulumi.String(aws.TrustDeployers(args.SpokeDeployers)),
		PermissionsBoundary: outputs.Optional(args.PermissionsBoundary),
		Tags:                aws.Tags(args.Tags),
	}, parent)
	if err != nil {
		return none, err
	}
	entry, err := eks.NewAccessEntry(ctx, name, &eks.AccessEntryArgs{
		ClusterName:      outputs.WaitFor(pulumi.String(args.Cluster.Name), args.Cluster.ARN),
		PrincipalArn:     role.Arn,
		Type:             pulumi.String("STANDARD"),
		KubernetesGroups: pulumi.ToStringArray([]string{registrarName}),
		Tags:             aws.Tags(args.Tags),
	}, parent, pulumi.DeleteBeforeReplace(true))
	if err != nil {
		return none, err
	}

	in, err := args.Target.In(ctx, args.Namespace)
	if err != nil {
		return none, err
	}
	inCluster := pulumi.Composite(parent, in, pulumi.RetainOnDelete(false))
	metadata := metav1.ObjectMetaArgs{Name: pulumi.String(registrarName), Namespace: pulumi.String(args.Namespace)}
	rights, err := rbacv1.NewRole(ctx, name, &rbacv1.RoleArgs{Metadata: metadata, Rules: registrarRules(args.Flux)}, inCluster)
	if err != nil {
		return none, err
	}
	rbac := pulumi.String("rbac.authorization.k8s.io")
	binding, err := rbacv1.NewRoleBinding(ctx, name, &rbacv1.RoleBindingArgs{
		Metadata: metadata,
		RoleRef:  rbacv1.RoleRefArgs{ApiGroup: rbac, Kind: pulumi.String("Role"), Name: pulumi.String(registrarName)},
		Subjects: rbacv1.SubjectArray{rbacv1.SubjectArgs{ApiGroup: rbac, Kind: pulumi.String("Group"), Name: pulumi.String(registrarName)}},
	}, inCluster, pulumi.DependsOn([]pulumi.Resource{rights}))
	if err != nil {
		return none, err
	}
	return outputs.After(ctx, role.Arn, entry, binding), nil
}
