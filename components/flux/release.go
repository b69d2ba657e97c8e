package flux

import (
	"maps"
	"strings"

	corev1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/core/v1"
	metav1 "github.com/pulumi/pulumi-kubernetes/sdk/v4/go/kubernetes/meta/v1"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/internal/helm"
)

const (
	releaseName    = "flux2"
	roleAnnotation = "eks.amazonaws.com/role-arn"
	// Before Flux 2.9, a variable that is no longer published would otherwise become empty, and be applied so.
	strictSubstitution = "--feature-gates=StrictPostBuildSubstitutions=true"
)

// A change to any of these would run a Helm upgrade. The provider works the last two out from the chart.
var chartInputs = []string{"chart", "repositoryOpts", "version", "values", "checksum", "resourceNames"}

// HubServiceAccounts returns the service accounts that reach spokes, and so hold a hub's role.
func HubServiceAccounts() []string { return []string{"helm-controller", "kustomize-controller"} }

func install(ctx *pulumi.Context, name, namespace string, s Spec, role pulumi.StringInput, opts ...pulumi.ResourceOption) (pulumi.Resource, error) {
	args := helm.ReleaseArgs{
		Name: releaseName, Namespace: namespace, Chart: s.Chart, Version: s.Version, Repository: s.Repository,
		Values: pulumi.ToMap(chartValues(s.Values, role)), Timeout: 600,
	}
	if strings.HasPrefix(s.Repository, "oci://") {
		args.Chart, args.Repository = strings.TrimSuffix(s.Repository, "/")+"/"+s.Chart, ""
	}
	if !s.Upgrade {
		opts = append(opts, pulumi.IgnoreChanges(chartInputs))
	}
	// The chart's CRDs are templates: uninstalling it would delete every HelmRelease.
	return helm.NewRelease(ctx, name, args, append(opts, pulumi.RetainOnDelete(true))...)
}

func chartValues(given map[string]any, role pulumi.StringInput) map[string]any {
	values := given
	// `flux install` leaves these out too.
	for _, controller := range []string{"imageAutomationController", "imageReflectionController"} {
		values = edited(values, []string{controller, "create"}, func(create any) any {
			if create == nil {
				return false
			}
			return create
		})
	}
	// First, so that an argument of the user's can undo it.
	values = edited(values, []string{"kustomizeController", "container", "additionalArgs"}, func(theirs any) any {
		args := []any{strictSubstitution}
		switch theirs := theirs.(type) {
		case nil:
		case []any:
			args = append(args, theirs...)
		case []string:
			for _, arg := range theirs {
				args = append(args, arg)
			}
		default:
			args = append(args, theirs)
		}
		return args
	})
	if role != nil {
		// A pod gets its role when it starts, which is before any patch.
		for _, controller := range []string{"helmController", "kustomizeController"} {
			values = edited(values, []string{controller, "serviceAccount", "annotations", roleAnnotation}, func(any) any { return role })
		}
	}
	return values
}

// edited returns a copy of values with what lies at path, or nil, replaced.
func edited(values map[string]any, path []string, edit func(any) any) map[string]any {
	result := map[string]any{}
	maps.Copy(result, values)
	if len(path) == 1 {
		result[path[0]] = edit(values[path[0]])
		return result
	}
	below := map[string]any{}
	switch given := values[path[0]].(type) {
	case map[string]any:
		below = given
	case map[string]string:
		for key, value := range given {
			below[key] = value
		}
	}
	result[path[0]] = edited(below, path[1:], edit)
	return result
}

// grantRole annotates the service accounts apart from the release, which is left alone once it exists.
func grantRole(ctx *pulumi.Context, name, namespace string, role pulumi.StringInput, opts ...pulumi.ResourceOption) error {
	for _, account := range HubServiceAccounts() {
		if _, err := corev1.NewServiceAccountPatch(ctx, name+"-"+account, &corev1.ServiceAccountPatchArgs{
			Metadata: metav1.ObjectMetaPatchArgs{
				Name:        pulumi.String(account),
				Namespace:   pulumi.String(namespace),
				Annotations: pulumi.StringMap{roleAnnotation: role, "pulumi.com/patchForce": pulumi.String("true")},
			},
		}, opts...); err != nil {
			return err
		}
	}
	return nil
}
