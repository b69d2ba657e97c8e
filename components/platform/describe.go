package platform

import (
	"cmp"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/addons"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/account"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/aws"
)

// Cloud is what only AWS can tell about a stack.
type Cloud struct {
	AccountID, Region, VPCID, OIDCProviderARN string
	// Version is the control plane's. The default is cluster.version.
	Version string
	// VPCCIDR is the VPC's first range, and SecurityGroupID the group that EKS made for the cluster.
	VPCCIDR, SecurityGroupID string
	// PrivateSubnetIDs and PublicSubnetIDs are joined by commas.
	PrivateSubnetIDs, PublicSubnetIDs string
}

// Describe returns the labels and annotations that New publishes for the settings that Load returned, without Pulumi
// or AWS, and with those of fromCode. A nil catalog is the built-in one. It opens no file, so add s.Catalogs first, with
// Catalog.WithFolders.
func Describe(s Spec, in Cloud, from *catalog.Catalog) (bridge.Metadata, error) {
	role := func(purpose string) string {
		return account.Of(in.AccountID, in.Region).ARN("iam", "role/"+aws.RoleName(s.Cluster.Name, in.Region, purpose))
	}
	in.Version = cmp.Or(in.Version, s.Cluster.Version)
	f := facts{Cloud: in, roleARNs: map[string]string{}}
	for name, spec := range s.Roles {
		f.roleARNs[name] = cmp.Or(spec.RoleARN, role(rolePurpose(name)))
	}
	if s.GitOps.Mode == hub {
		f.engineRoleARN = cmp.Or(s.GitOps.givenRole(), role(aws.HubRole))
	}
	selection, problems := s.Addons.Select(from, in.Region, s.GitOps.Namespace)
	if err := problems.Err(); err != nil {
		return bridge.Metadata{}, err
	}
	wired, err := addons.Describe(selection, in.AccountID, in.Region, s.Cluster.Name, map[string]string{argoCDWithRole: f.engineRoleARN})
	if err != nil {
		return bridge.Metadata{}, err
	}
	more := []bridge.Metadata{wired, {Labels: s.Labels, Annotations: s.Annotations}, bridge.Metadata(s.FromCode)}
	if s.GitOps.Engine != engineFlux {
		more = append(more, bridge.SecretMetadata())
	}
	return s.metadata(f, more...)
}

func rolePurpose(name string) string { return "role-" + name }
