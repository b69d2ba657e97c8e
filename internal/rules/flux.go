package rules

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/kubeapi"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// fluxUnits stands in for the CRDs of Flux's units where those are not in Git, as under the Flux Operator. It has
// their versions, the newest first, and the fields of their specs up to Flux 2.9.
var fluxUnits = map[groupKind]struct{ versions, fields []string }{
	{"kustomize.toolkit.fluxcd.io", model.Kustomization}: {
		[]string{"v1", "v1beta2", "v1beta1"},
		strings.Fields(`buildMetadata commonMetadata components decryption deletionPolicy dependsOn force healthCheckExprs healthChecks
			ignore ignoreMissingComponents images interval kubeConfig namePrefix nameSuffix patches patchesJson6902 patchesStrategicMerge
			path postBuild prune retryInterval serviceAccountName sourceRef suspend targetNamespace timeout validation wait`),
	},
	{"helm.toolkit.fluxcd.io", model.HelmRelease}: {
		[]string{"v2", "v2beta2", "v2beta1"},
		strings.Fields(`chart chartRef commonMetadata dependsOn driftDetection healthCheckExprs install interval kubeConfig maxHistory
			persistentClient postRenderStrategy postRenderers releaseName rollback serviceAccountName storageNamespace suspend
			targetNamespace test timeout uninstall upgrade values valuesFrom waitStrategy`),
	},
}

// misspeltFluxFields returns only near misses, since a later Flux may have more fields.
func misspeltFluxFields(o model.Object, known []string) (faults []kubeapi.Fault) {
	var object struct{ Spec map[string]json.RawMessage }
	_ = o.Decode(&object) // Rendering reports a spec that is no map.
	for _, field := range slices.Sorted(maps.Keys(object.Spec)) {
		if slices.Contains(known, field) {
			continue
		}
		if guess, near := spelling.Nearest(field, known); near {
			faults = append(faults, kubeapi.Fault{Class: kubeapi.Unknown, Parent: "spec", Message: fmt.Sprintf("spec.%s is no field of its schema (did you mean %s?)", field, guess)})
		}
	}
	return faults
}
