package render

import (
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// Complete renders the charts that some units still lack, in parallel. A unit may be given twice.
func Complete(units []*model.Unit) {
	var apis servedAPIs
	// A chart may ask what the other units install, so none of them changes until all are rendered.
	done := map[*model.Unit]*model.Unit{}
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	for _, u := range units {
		if len(u.Pending) == 0 || done[u] != nil {
			continue
		}
		complete := *u
		done[u] = &complete
		work.Go(func() error {
			complete.Accounts, complete.Images = slices.Clone(u.Accounts), slices.Clone(u.Images)
			for _, render := range u.Pending {
				render(&complete, func(api string) bool { return u.Target != nil && apis.of(u.Target)[api] })
			}
			complete.Pending = nil
			return nil
		})
	}
	_ = work.Wait() // What goes wrong is a gap.
	for u, complete := range done {
		*u = *complete
	}
}

// servedAPIs finds the APIs that CRDs add to a cluster, as group/version and group/version/Kind.
type servedAPIs struct{ byCluster, byCRD sync.Map }

func (s *servedAPIs) of(c *model.Cluster) map[string]bool {
	find, _ := s.byCluster.LoadOrStore(c, sync.OnceValue(func() map[string]bool {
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
				for _, api := range s.definedBy(object) {
					served[api] = true
				}
			}
		}
		return served
	}))
	return find.(func() map[string]bool)()
}

func (s *servedAPIs) definedBy(object model.Object) (apis []string) {
	if known, ok := s.byCRD.Load(object.JSON); ok {
		return known.([]string)
	}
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
	s.byCRD.Store(object.JSON, apis)
	return apis
}
