package argocd

import (
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// The hooks that Argo CD runs, by their annotation. It applies no other, such as a chart's tests or its own Skip.
const argoHook, helmHook = "argocd.argoproj.io/hook", "helm.sh/hook"

var hookPhases = map[string][]string{
	argoHook: {"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"},
	helmHook: {"pre-install", "pre-upgrade", "post-install", "post-upgrade", "pre-delete", "post-delete"},
}

// markHooks returns the objects that Argo CD would apply, with its hooks marked.
func markHooks(objects []model.Object) []model.Object {
	applied := make([]model.Object, 0, len(objects))
	for _, o := range objects {
		var object struct {
			Metadata struct{ Annotations map[string]any }
		}
		if strings.Contains(o.JSON.Value(), `/hook":`) {
			_ = o.Decode(&object) // Annotations of another shape name no hook.
		}
		key := argoHook
		if _, own := object.Metadata.Annotations[key]; !own {
			key = helmHook
		}
		phases, named := object.Metadata.Annotations[key].(string)
		o.Hook = named && phases != "crd-install"
		runs := func(phase string) bool { return slices.Contains(hookPhases[key], strings.TrimSpace(phase)) }
		if !o.Hook || slices.ContainsFunc(strings.Split(phases, ","), runs) {
			applied = append(applied, o)
		}
	}
	return applied
}
