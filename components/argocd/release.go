package argocd

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/k8s"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/deepmerge"
)

// The catalog's Argo CD add-ons take over the release of this name.
const releaseName = "argo-cd"

// The chart's own defaults today, held here so that an older chart behaves the same. Tracking by label would
// limit Application names to 63 characters.
var baseValues = map[string]any{
	"configs": map[string]any{"cm": map[string]any{"application.resourceTrackingMethod": "annotation"}},
	"server":  map[string]any{"service": map[string]any{"type": "ClusterIP"}},
}

func install(ctx *pulumi.Context, name, namespace string, s Spec, args *Args, opts ...pulumi.ResourceOption) (pulumi.Resource, error) {
	values := deepmerge.Maps(deepmerge.Maps(baseValues, args.Role.values()), s.Values)
	if args.AdminPasswordHash != nil {
		type object = map[string]any
		values = deepmerge.Maps(values, object{"configs": object{"secret": object{"argocdServerAdminPassword": pulumi.ToSecret(args.AdminPasswordHash)}}})
	}
	return k8s.Release{
		Name: releaseName, Namespace: namespace, Chart: s.Chart, Version: s.Version, Repository: s.Repository,
		Values: values, Role: args.Role.ARN, Upgrade: s.Upgrade,
	}.Install(ctx, name, opts...)
}
