package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/state"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kube"
)

const clusterAdmin = "AmazonEKSClusterAdminPolicy"

var accessPolicies = map[string]string{
	"view":          "AmazonEKSViewPolicy",
	"edit":          "AmazonEKSEditPolicy",
	"admin":         "AmazonEKSAdminPolicy",
	"admin-view":    "AmazonEKSAdminViewPolicy",
	"cluster-admin": clusterAdmin,
}

// Access grants one role or user an EKS access policy, Kubernetes groups, or both.
type Access struct {
	// The role's or user's ARN.
	Principal string `json:"principal,omitempty" late:"true" required:"true"`
	// view, edit, admin, admin-view or cluster-admin; or EKS's name for one of those; or any access policy's ARN. Needed unless there are groups.
	Policy string `json:"policy,omitempty"`
	// The namespaces in which it applies; a name may end in *. The default is the whole cluster.
	Namespaces []string `json:"namespaces,omitzero"`
	// Kubernetes groups that the principal is in, for your own RBAC bindings.
	Groups []string `json:"groups,omitempty"`
}

// policyName returns EKS's name for the policy, or "" for one that it does not have.
func (a Access) policyName() string {
	if _, name, ok := strings.Cut(a.Policy, ":eks::aws:cluster-access-policy/"); ok {
		return name
	}
	for short, name := range accessPolicies {
		if strings.EqualFold(a.Policy, short) || strings.EqualFold(a.Policy, name) {
			return name
		}
	}
	return ""
}

func (s Spec) validateAccess(ps *bridge.Problems, region string) {
	checkPrincipal := func(path, arn string) {
		account.CheckPrincipal(ps, path, arn, region)
		// An existing cluster may have an entry that EKS made for one, which is then left alone.
		if strings.Contains(arn, ":role/aws-service-role/") && !s.Existing {
			ps.Addf(path, "%s is a service-linked role, for which EKS makes no access entry; remove it", arn)
		}
	}
	for i, arn := range s.Admins {
		checkPrincipal(fmt.Sprintf("admins[%d]", i), arn)
	}
	for i, arn := range s.Deployers {
		account.CheckPrincipal(ps, fmt.Sprintf("deployers[%d]", i), arn, region)
	}
	if len(aws.TrustDeployers(s.Deployers)) > aws.MaxTrustSize {
		ps.Addf("deployers", "does not fit a trust policy's %d characters; list a shared role instead of its users", aws.MaxTrustSize)
	}
	for i, a := range s.Access {
		path := fmt.Sprintf("access[%d].", i)
		checkPrincipal(path+"principal", a.Principal)
		for j, group := range a.Groups {
			if strings.HasPrefix(group, "system:") {
				ps.Addf(fmt.Sprintf("%sgroups[%d]", path, j), "EKS refuses groups that start with system:; bind a group of your own, or use policy cluster-admin")
			}
		}
		if a.Policy == "" && len(a.Groups) > 0 {
			if a.Namespaces != nil {
				ps.Addf(path+"namespaces", "limits a policy, and there is none; add one, or remove the key and bind the groups in those namespaces")
			}
			continue
		}
		if a.policyName() == "" {
			ps.Addf(path+"policy", "%q is not an access policy; %s", a.Policy, bridge.Suggest(a.Policy, slices.Sorted(maps.Keys(accessPolicies))))
		} else if strings.Contains(a.Policy, ":") {
			account.CheckARN(ps, path+"policy", a.Policy, region, "eks", "cluster-access-policy")
		}
		if a.Namespaces != nil && len(a.Namespaces) == 0 {
			ps.Addf(path+"namespaces", "is empty; list some, or remove the key to grant the whole cluster")
		}
		for j, namespace := range a.Namespaces {
			if stem, wild := strings.CutSuffix(namespace, "*"); wild {
				namespace = stem + "x"
			}
			kube.CheckLabel(ps, fmt.Sprintf("%snamespaces[%d]", path, j), namespace)
		}
	}
}

// scopes holds the namespaces of each of a principal's policies; none means the whole cluster.
type scopes map[string][]string

// grants folds admins and access together: EKS allows one entry for a principal, and one scope for each of its policies.
func (s Spec) grants() map[string]scopes {
	all := slices.Clone(s.Access)
	for _, admin := range s.Admins {
		all = append(all, Access{Principal: admin, Policy: clusterAdmin})
	}
	grants := map[string]scopes{}
	for _, a := range all {
		if grants[a.Principal] == nil {
			grants[a.Principal] = scopes{}
		}
		policies, name := grants[a.Principal], a.policyName()
		if name == "" {
			continue
		}
		if before, granted := policies[name]; len(a.Namespaces) == 0 || granted && len(before) == 0 {
			policies[name] = nil
		} else {
			policies[name] = distinct(slices.Concat(before, a.Namespaces))
		}
	}
	return grants
}

func (b *builder) standardEntry(principal, cluster pulumi.StringInput) *eks.AccessEntryArgs {
	return &eks.AccessEntryArgs{ClusterName: cluster, PrincipalArn: principal, Type: pulumi.String("STANDARD"), Tags: b.tags()}
}

// kubernetesGroups returns the input of a principal's entry. To the provider, groups that are left out stay as they are,
// so an entry that has lost its last one must say that it has none. Groups that were added by hand are left alone. The
// state tells the two apart: a tag cannot, as the provider's lookup of an entry returns none.
func (b *builder) kubernetesGroups(name, principal string, live *eks.LookupAccessEntryResult) (pulumi.StringArrayInput, error) {
	var listed []string
	for _, a := range b.args.Access {
		if a.Principal == principal {
			listed = append(listed, a.Groups...)
		}
	}
	groups := distinct(listed)
	if len(listed) == 0 && live != nil {
		groups = distinct(live.KubernetesGroups)
	}
	if len(groups) == 0 {
		return nil, nil
	}
	ours, err := state.PinAtCreate(b.ctx, name+"-groups-"+aws.ShortHash(strings.Join(groups, "\n")), len(listed) > 0, b.component)
	if err != nil || ours || len(listed) > 0 {
		return pulumi.ToStringArray(distinct(listed)), err
	}
	return nil, b.warnf("cluster.access: %s is in the Kubernetes groups %s, which this stack did not add and leaves alone; "+
		"list them under groups, or remove them with `aws eks update-access-entry`", principal, strings.Join(groups, ", "))
}

// liveEntry returns a principal's access entry, or nil if there is none.
func (b *builder) liveEntry(principal string) (*eks.LookupAccessEntryResult, error) {
	if b.live == nil || outputs.IsUnknown(principal) {
		return nil, nil
	}
	entry, err := eks.LookupAccessEntry(b.ctx, &eks.LookupAccessEntryArgs{ClusterName: b.args.Name, PrincipalArn: principal}, b.parent)
	if found, err := aws.Found(err); err != nil {
		return nil, fmt.Errorf("looking for the access entry of %s on %s: %w", principal, b.args.Name, err)
	} else if !found {
		return nil, nil
	}
	return entry, nil
}

// accessEntry declares an entry, and returns its policy associations.
func (b *builder) accessEntry(name string, args *eks.AccessEntryArgs, policies scopes) ([]pulumi.Resource, error) {
	entry, err := eks.NewAccessEntry(b.ctx, name, args, b.parent, pulumi.DeleteBeforeReplace(true))
	if err != nil {
		return nil, err
	}
	var associations []pulumi.Resource
	for _, policyName := range slices.Sorted(maps.Keys(policies)) {
		scope := eks.AccessPolicyAssociationAccessScopeArgs{Type: pulumi.String("cluster")}
		if namespaces := policies[policyName]; len(namespaces) > 0 {
			scope.Type, scope.Namespaces = pulumi.String("namespace"), pulumi.ToStringArray(namespaces)
		}
		// A new scope is a replacement. Made first, it would be undone when the old one is deleted.
		association, err := eks.NewAccessPolicyAssociation(b.ctx, name+"-"+policyName, &eks.AccessPolicyAssociationArgs{
			ClusterName:  entry.ClusterName,
			PrincipalArn: entry.PrincipalArn,
			PolicyArn:    pulumi.Sprintf("arn:%s:eks::aws:cluster-access-policy/%s", b.account.Partition, policyName),
			AccessScope:  scope,
		}, b.parent, pulumi.DeleteBeforeReplace(true))
		if err != nil {
			return nil, err
		}
		associations = append(associations, association)
	}
	return associations, nil
}

// access lets in the listed principals and the access role. It returns what the role needs to get in.
func (b *builder) access(role, cluster pulumi.StringInput) ([]pulumi.Resource, error) {
	grants := b.args.grants()
	for _, principal := range slices.Sorted(maps.Keys(grants)) {
		name := fmt.Sprintf("%s-access-%s-%s", b.name, principal[strings.LastIndex(principal, "/")+1:], aws.ShortHash(principal))
		live, err := b.liveEntry(principal)
		if err != nil {
			return nil, err
		}
		foreign, err := b.hasForeignEntry(name, principal, live != nil)
		if err != nil {
			return nil, err
		} else if foreign {
			continue
		}
		entry := b.standardEntry(pulumi.String(principal), cluster)
		if entry.KubernetesGroups, err = b.kubernetesGroups(name, principal, live); err != nil {
			return nil, err
		}
		if _, err := b.accessEntry(name, entry, grants[principal]); err != nil {
			return nil, err
		}
	}
	return b.accessEntry(b.name+"-access", b.standardEntry(role, cluster), scopes{clusterAdmin: nil})
}
