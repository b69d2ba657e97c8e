package render

import (
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// Complete renders the charts that some units still lack, in parallel. A unit may be given twice.
func Complete(units []*model.Unit) {
	var apis servedAPIs
	// A chart may ask what the other units install, so none of them changes until all are rendered.
	done := map[*model.Unit]*model.Unit{}
	var pending []*model.Unit
	for _, u := range units {
		if len(u.Pending) > 0 && done[u] == nil {
			done[u], pending = new(*u), append(pending, u)
		}
	}
	inParallel(len(pending), func(i int) {
		u := pending[i]
		complete := done[u]
		complete.Accounts, complete.Images, complete.Pending = slices.Clone(u.Accounts), slices.Clone(u.Images), nil
		for _, render := range u.Pending {
			render(complete, func(api string) bool { return u.Target != nil && apis.of(u.Target)[api] })
		}
	})
	for u, complete := range done {
		*u = *complete
	}
}

// servedAPIs finds the APIs that CRDs add to a cluster, as group/version and group/version/Kind.
type servedAPIs struct{ byCluster, byCRD memo.Cache }

func (s *servedAPIs) of(c *model.Cluster) map[string]bool {
	return memo.Get(&s.byCluster, c, func() map[string]bool {
		served := map[string]bool{}
		for _, u := range slices.Concat(c.Roots, c.Deployed) {
			var charts model.Unit
			for _, render := range u.Pending {
				render(&charts, nil)
			}
			for _, object := range slices.Concat(u.Objects, charts.Objects) {
				if object.Kind != "CustomResourceDefinition" {
					continue
				}
				for _, api := range memo.Get(&s.byCRD, object.JSON, func() []string { return definedBy(object) }) {
					served[api] = true
				}
			}
		}
		return served
	})
}

func definedBy(object model.Object) (apis []string) {
	var crd struct {
		Spec struct {
			Group    string
			Names    struct{ Kind string }
			Versions []struct {
				Name   string
				Served bool
			}
		}
	}
	_ = object.Decode(&crd) // A CRD of another shape serves nothing, and a rule says so.
	for _, version := range crd.Spec.Versions {
		if api := crd.Spec.Group + "/" + version.Name; version.Served {
			apis = append(apis, api, api+"/"+crd.Spec.Names.Kind)
		}
	}
	return apis
}
