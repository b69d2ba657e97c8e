package cluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/eks"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"golang.org/x/mod/semver"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/iam"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/deepmerge"
)

// addonNames returns the add-ons to install: those that are listed, and those that the nodes need.
func (b *builder) addonNames() []string {
	all := append(slices.Sorted(maps.Keys(b.args.ManagedAddons)), vpcCNI, kubeProxy, coreDNS)
	if b.args.PodIdentity || b.args.addonsUsePodIdentity() {
		all = append(all, podIdentityAgent)
	}
	return slices.DeleteFunc(distinct(all), func(name string) bool { return b.args.onlyAutoMode() && slices.Contains(coreAddons, name) })
}

func (a Args) addonsUsePodIdentity() bool {
	return a.IRSA == nil && slices.ContainsFunc(slices.Sorted(maps.Keys(a.ManagedAddons)), func(name string) bool { return a.ManagedAddons[name].hasRole() })
}

// addonVersions settles each add-on's version. EKS updates none by itself, so even a default is named.
func (b *builder) addonVersions() (map[string]string, error) {
	names := b.addonNames()
	answers, errs := make([]*eks.GetAddonVersionResult, len(names)), make([]error, len(names))
	// All at once, since every preview waits for them before pulumi-eks can even start.
	var lookups sync.WaitGroup
	for i, name := range names {
		args := &eks.GetAddonVersionArgs{AddonName: name, KubernetesVersion: b.args.Version}
		if b.args.ManagedAddons[name].Version != "" {
			args.MostRecent = new(true)
		}
		lookups.Go(func() { answers[i], errs[i] = eks.GetAddonVersion(b.ctx, args, b.parent) })
	}
	lookups.Wait()
	versions := map[string]string{}
	for i, name := range names {
		pinned, found, err := b.args.ManagedAddons[name].Version, answers[i], errs[i]
		switch {
		case err == nil && isNewer(pinned, found.Version):
			return nil, fmt.Errorf("cluster.managedAddons.%s.version: the newest that EKS has for Kubernetes %s is %s; pin that or an older one, or remove it",
				name, b.args.Version, found.Version)
		case err == nil:
			versions[name] = cmp.Or(pinned, found.Version)
		case slices.Contains(coreAddons, name):
			return nil, fmt.Errorf("cluster.version: found no %s for Kubernetes %s; choose a version that "+
				"`aws eks describe-cluster-versions` lists: %w", name, b.args.Version, err)
		default:
			return nil, fmt.Errorf("cluster.managedAddons.%s: EKS has no such add-on for Kubernetes %s; take a name from "+
				"`aws eks describe-addon-versions --kubernetes-version %[2]s`: %w", name, b.args.Version, err)
		}
	}
	return versions, nil
}

// isNewer compares releases and not their builds, whose order only EKS knows. A stand-in, v0.0.0, is older than nothing.
func isNewer(pinned, newest string) bool {
	release := func(version string) string {
		return strings.TrimSuffix(semver.Canonical(version), semver.Prerelease(version))
	}
	return semver.Compare(release(newest), "v0.0.0") > 0 && semver.Compare(release(pinned), release(newest)) > 0
}

func (b *builder) addon(name, version string, plane eks.ClusterOutput, after []pulumi.Resource) (pulumi.Resource, error) {
	guard, err := b.guardAddon(name)
	if err != nil {
		return nil, err
	}
	args := &eks.AddonArgs{
		ClusterName:              plane.Name(),
		AddonName:                pulumi.String(name),
		AddonVersion:             pulumi.String(version),
		ConfigurationValues:      b.addonConfiguration(name, plane),
		ResolveConflictsOnCreate: pulumi.String("OVERWRITE"),
		ResolveConflictsOnUpdate: pulumi.String("OVERWRITE"),
		Tags:                     b.tags(),
	}
	if addon := b.args.ManagedAddons[name]; addon.hasRole() {
		role, err := b.addonRole(name, plane)
		switch {
		case err != nil:
			return nil, err
		case b.args.IRSA != nil:
			args.ServiceAccountRoleArn = role
		default: // As the add-on's own, a new association reaches its running pods.
			args.PodIdentityAssociations = eks.AddonPodIdentityAssociationArray{
				eks.AddonPodIdentityAssociationArgs{ServiceAccount: pulumi.String(addon.ServiceAccount), RoleArn: role},
			}
		}
	}
	return eks.NewAddon(b.ctx, b.name+"-"+name, args, b.parent, pulumi.DependsOn(after), pulumi.ResourceHooks(&guard.hooks))
}

// addonConfiguration lays the user's values over those that the cluster's shape needs.
func (b *builder) addonConfiguration(name string, plane eks.ClusterOutput) pulumi.StringOutput {
	needed := pulumi.Map{}
	if name == vpcCNI {
		needed = b.cniConfiguration(plane)
	} else if name == coreDNS && b.args.systemOnFargate() {
		needed["computeType"] = pulumi.String("Fargate")
	}
	// Never left out: that would keep a configuration which the user has removed.
	return needed.ToMapOutput().ApplyT(func(needed map[string]any) (string, error) {
		encoded, err := json.Marshal(maps.Collect(maps.All(deepmerge.Maps(needed, b.args.ManagedAddons[name].Configuration))))
		if err != nil {
			return "", fmt.Errorf("cluster.managedAddons.%s.configuration: use plain values: %w", name, err)
		}
		return string(encoded), nil
	}).(pulumi.StringOutput)
}

// addonRole returns the ARN of an add-on's role, once that can be assumed.
func (b *builder) addonRole(name string, plane eks.ClusterOutput) (arn pulumi.StringOutput, err error) {
	addon, known := b.args.ManagedAddons[name], addonIdentities[name]
	pods := iam.Cluster{Name: b.args.Name, Identity: iam.PodIdentity, ARN: plane.Arn()}
	if b.args.IRSA != nil {
		if b.oidcProviderARN == nil {
			if b.oidcProviderARN, err = b.args.IRSA(b.component.OIDCIssuer); err != nil {
				return arn, err
			}
		}
		pods = iam.Cluster{Name: b.args.Name, OIDCProviderARN: b.oidcProviderARN}
	}
	if addon.RoleARN != "" {
		return outputs.WaitFor(pulumi.String(addon.RoleARN), cmp.Or(pods.OIDCProviderARN, pods.ARN)), nil
	}
	args := &iam.Args{
		Spec: addon.roleSpec(), Cluster: pods, Purpose: "eks-" + name, MoreServiceAccounts: known.serviceAccounts,
		SkipAssociations: true, PermissionsBoundary: b.args.PermissionsBoundary, Tags: b.args.Tags,
	}
	if name == vpcCNI && b.args.ipv6() {
		args.InlinePolicies, known.policies = map[string]pulumi.StringInput{"ipv6": pulumi.String(b.ipv6Policy())}, nil
	}
	for _, policy := range known.policies {
		args.PolicyARNs = append(slices.Clip(args.PolicyARNs), b.account.ManagedPolicy(policy))
	}
	role, err := iam.New(b.account.Share(b.ctx), b.name+"-"+name, args, b.parent)
	if err != nil {
		return arn, err
	}
	return role.ARN, nil
}
