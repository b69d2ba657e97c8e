package argocd

import (
	"maps"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/helm"
)

// The catalog's Argo CD add-ons take over the release of this name.
const releaseName = "argo-cd"

// A change to any of these would run a Helm upgrade. The provider works the last two out from the chart.
var chartInputs = []string{"chart", "repositoryOpts", "version", "values", "description", "checksum", "resourceNames"}

// The chart's own defaults today, held here so that an older chart behaves the same. Tracking by label would
// limit Application names to 63 characters.
var baseValues = map[string]any{
	"configs": map[string]any{"cm": map[string]any{"application.resourceTrackingMethod": "annotation"}},
	"server":  map[string]any{"service": map[string]any{"type": "ClusterIP"}},
}

func install(ctx *pulumi.Context, name, namespace string, s Spec, role Role, opts ...pulumi.ResourceOption) (pulumi.Resource, error) {
	args := helm.ReleaseArgs{
		Name: releaseName, Namespace: namespace, Chart: s.Chart, Version: s.Version, Repository: s.Repository,
		Values: pulumi.ToMap(overlay(overlay(baseValues, role.values()), s.Values)), Timeout: 600,
	}
	if strings.HasPrefix(s.Repository, "oci://") {
		args.Chart, args.Repository = strings.TrimSuffix(s.Repository, "/")+"/"+s.Chart, ""
	}
	if role.ARN != nil {
		// EKS gives a pod its role only as the pod is created, so the release has to wait for the role.
		args.Description = pulumi.Sprintf("Runs as %s", role.ARN)
	}
	if !s.Upgrade {
		opts = append(opts, pulumi.IgnoreChanges(chartInputs))
	}
	// Git may own Argo CD by now, and Applications cannot finish deleting without it.
	return helm.NewRelease(ctx, name, args, append(opts, pulumi.RetainOnDelete(true))...)
}

func overlay(base, values map[string]any) map[string]any {
	merged := maps.Clone(base)
	for key, value := range values {
		below, isMap := merged[key].(map[string]any)
		if above, ok := value.(map[string]any); ok && isMap {
			value = overlay(below, above)
		}
		merged[key] = value
	}
	return merged
}
