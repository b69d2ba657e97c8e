package platform

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumix"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/addons"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// metadataOutputs is bridge.Metadata before the cloud has answered.
type metadataOutputs struct {
	labels, annotations pulumi.StringMapOutput
	// cloud holds the VPC's part of a Cloud.
	cloud pulumi.Output
}

// provision declares the AWS side, and returns what is to be published of it.
func (b *builder) provision(selection catalog.Selection) (metadataOutputs, error) {
	s := b.args.Spec
	if err := b.provisionCluster(selection); err != nil {
		return metadataOutputs{}, err
	}
	// Under Pod Identity too: oidc_provider is published, and some controllers know only IRSA.
	providerARN, err := b.oidcProvider(b.Cluster.OIDCIssuer)
	if err != nil {
		return metadataOutputs{}, err
	}
	pods := iam.Cluster{Name: s.Cluster.Name, Identity: s.Identity, OIDCProviderARN: providerARN, ARN: b.Cluster.ARN}

	if err := b.declareHub(pods); err != nil {
		return metadataOutputs{}, err
	}
	engineRole, addonRoles := pulumi.StringInput(pulumi.String("")), map[string]pulumi.StringInput{}
	if b.engineRole != nil {
		engineRole, addonRoles[argoCDWithRole] = b.engineRole, b.engineRole
	}

	roleARNs := pulumi.StringMap{}
	for _, name := range slices.Sorted(maps.Keys(s.Roles)) {
		role, err := iam.New(b.ctx, b.name+"-role-"+name, &iam.Args{
			Spec: s.Roles[name], Cluster: pods, Purpose: rolePurpose(name), PermissionsBoundary: s.PermissionsBoundary, Tags: s.Tags,
		}, b.parent)
		if err != nil {
			return metadataOutputs{}, fmt.Errorf("roles.%s: %w", name, err)
		}
		roleARNs[name] = role.ARN
	}

	var foreignSubnets []pulumi.StringInput
	if s.Network.Existing != nil {
		foreignSubnets = pulumi.ToStringArray(s.Network.Existing.PrivateSubnetIDs)
	}
	wired, err := addons.New(b.ctx, b.name+"-addons", &addons.Args{
		Spec: s.Addons, Catalog: b.args.Catalog, Cluster: pods, EngineNamespace: s.GitOps.Namespace,
		ClusterSecurityGroupID: b.Cluster.SecurityGroupID, SubnetIDs: foreignSubnets, ExistingCluster: s.Cluster.Existing, RoleARNs: addonRoles,
		PermissionsBoundary: s.PermissionsBoundary, Tags: s.Tags,
	}, b.parent)
	if err == nil {
		err = b.grantFargateLogging(selection, wired.Annotations)
	}
	if err != nil {
		return metadataOutputs{}, err
	}

	// Each waits only for what it holds, so that a preview shows the labels while a new role's ARN is unknown.
	labels := outputs.Apply4(b.Cluster.Version, wired.Labels, outputs.Public("MoreLabels", b.args.MoreLabels),
		outputs.Public("labels", outputs.ResolveLazily("labels", s.Labels)),
		func(version string, addons, more, own map[string]string) (map[string]string, error) {
			m, err := s.metadata(facts{Cloud: Cloud{Version: version}}, bridge.Metadata{Labels: addons}, bridge.Metadata{Labels: more}, bridge.Metadata{Labels: own})
			return m.Labels, errors.Join(err, b.requireDeclaredKeys("labels", "MoreLabels", s.FromCode.Labels, more, m.Labels))
		})
	vpc := b.vpcFacts()
	known := outputs.Apply5(vpc, b.Cluster.Version, providerARN, roleARNs.ToStringMapOutput(), engineRole.ToStringOutput(),
		func(cloud Cloud, version, providerARN string, roleARNs map[string]string, engineRole string) (facts, error) {
			cloud.Region, cloud.AccountID, cloud.Version, cloud.OIDCProviderARN = b.account.Region, b.account.ID, version, providerARN
			return facts{Cloud: cloud, roleARNs: roleARNs, engineRoleARN: engineRole}, nil
		})
	annotations := outputs.Apply4(known, wired.Annotations, outputs.Public("MoreAnnotations", b.args.MoreAnnotations),
		outputs.Public("annotations", outputs.ResolveLazily("annotations", s.Annotations)),
		func(known facts, addons, more, own map[string]string) (map[string]string, error) {
			m, err := s.metadata(known, bridge.Metadata{Annotations: addons}, bridge.Metadata{Annotations: more}, bridge.Metadata{Annotations: own})
			return m.Annotations, errors.Join(err, b.requireDeclaredKeys("annotations", "MoreAnnotations", s.FromCode.Annotations, more, m.Annotations))
		})
	return metadataOutputs{pulumix.Cast[pulumi.StringMapOutput](labels), pulumix.Cast[pulumi.StringMapOutput](annotations), vpc}, nil
}
