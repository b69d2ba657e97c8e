package argocd

import (
	"maps"
	"strings"

	helm "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/helm/v3"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/outputs"
)

// The catalog's Argo CD add-ons take over the release of this name.
const releaseName = "argo-cd"

// A change to any of these would run a Helm upgrade. The provider works the last two out from the chart.
var chartInputs = []string{"chart", "repositoryOpts", "version", "values", "checksum", "resourceNames"}

// The chart's own defaults today, held here so that an older chart behaves the same. Tracking by label would
// limit Application names to 63 characters.
var baseValues = map[string]any{
	"configs": map[string]any{"cm": map[string]any{"application.resourceTrackingMethod": "annotation"}},
	"server":  map[string]any{"service": map[string]any{"type": "ClusterIP"}},
}

func install(ctx *pulumi.Context, name, namespace string, s Spec, opts ...pulumi.ResourceOption) (pulumi.Resource, error) {
	args := &helm.ReleaseArgs{
		Name:      pulumi.String(releaseName),
		Namespace: pulumi.String(namespace),
		Chart:     pulumi.String(s.Chart),
		Version:   outputs.Optional(s.Version),
		Values:    pulumi.ToMap(overlay(baseValues, s.Values)),
		Timeout:   pulumi.Int(600),
	}
	switch {
	case strings.HasPrefix(s.Repository, "oci://"):
		args.Chart = pulumi.String(strings.TrimSuffix(s.Repository, "/") + "/" + s.Chart)
	case s.Repository != "":
		args.RepositoryOpts = helm.RepositoryOptsArgs{Repo: pulumi.String(s.Repository)}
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
