package platform

import (
	"cmp"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/addons"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/argocd"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/cluster"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/environment"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/network"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
)

// Spec is all the settings of a stack.
type Spec struct {
	// The stack's entry under environments, and its environment label. The default is the stack's name.
	Environment string `json:"environment,omitempty"`
	// The AWS account's ID, in quotes. Credentials of any other account are refused.
	AccountID string `json:"accountId,omitempty"`
	// Makes `pulumi destroy` fail before it deletes anything. To lift it, set it to false and run `pulumi up`.
	Protect bool `json:"protect"`
	// The VPC.
	Network network.Spec `json:"network,omitzero" only:"built:cluster"`
	// The EKS cluster.
	Cluster cluster.Spec `json:"cluster"`
	// How pods get IAM roles.
	Identity string `json:"identity,omitempty" default:"irsa" enum:"irsa,pod-identity"`
	// Add-ons from the catalog, each true, false or its options.
	Addons addons.Spec `json:"addons,omitempty" late:"true"`
	// Folders of your own add-ons, from the project's folder. An add-on there takes the place of an earlier one of its name.
	Catalogs []string `json:"catalogs,omitempty"`
	// IAM roles for workloads, published as NAME_iam_role_arn. The one called default is also published as iam_role_arn.
	Roles map[string]iam.Spec `json:"roles,omitempty"`
	// The GitOps engine, the fleet and the repositories.
	GitOps GitOps `json:"gitops"`
	// The environment ConfigMap.
	Contract environment.Spec `json:"contract"`
	// Further labels of the cluster Secret.
	Labels map[string]string `json:"labels,omitempty" late:"lazy"`
	// Further annotations of the cluster Secret, which are in the cluster-metadata ConfigMap too.
	Annotations map[string]string `json:"annotations,omitempty" late:"lazy"`
	// The keys that a program of your own adds, declared for the offline commands, which do not run it.
	FromCode FromCode `json:"fromCode"`
	// Tags of every AWS resource.
	Tags map[string]string `json:"tags,omitempty" late:"true"`
	// The ARN of a policy that limits every IAM role of the stack.
	PermissionsBoundary string `json:"permissionsBoundary,omitempty" late:"true"`
	// How `gitops-bridge check` and the CrossGuard pack judge the stack.
	Policy Policy `json:"policy"`
	// What `pulumi destroy --run-program` does before it deletes the cluster.
	Teardown Teardown `json:"teardown"`
	// Secrets. They are set on the stack, with --secret, and are not layered.
	Credentials Credentials `json:"credentials,omitzero" secret:"true" late:"true"`
}

// Credentials are a stack's secrets.
type Credentials struct {
	// What lets the engine read the private ones of gitops.repos, by the same names.
	Repos map[string]argocd.Credential `json:"repos,omitempty"`
	// For the first installation of Argo CD.
	ArgoCD ArgoCDCredentials `json:"argocd,omitzero"`
}

// ArgoCDCredentials are Argo CD's own secrets.
type ArgoCDCredentials struct {
	// The bcrypt hash of the user admin's password, as `argocd account bcrypt` prints it. The default is a password that Argo CD makes up.
	AdminPasswordHash string `json:"adminPasswordHash,omitempty"`
}

func (s Spec) withDefaults(stack string) Spec {
	s = fields.Default(s)
	s.Environment = cmp.Or(s.Environment, stack)
	s.Cluster = s.Cluster.WithDefaults()
	s.Cluster.Name = cmp.Or(s.Cluster.Name, stack)
	s.GitOps = s.GitOps.withDefaults(s.Cluster.Name)
	return s
}
