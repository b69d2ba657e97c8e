package flux

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

type releaseSpec struct {
	unitSpec
	Chart *struct {
		Spec chartSpec `json:"spec"`
	} `json:"chart"`
	ChartRef    *ref              `json:"chartRef"`
	ReleaseName string            `json:"releaseName"`
	Values      helm.Values       `json:"values"`
	ValuesFrom  []valuesReference `json:"valuesFrom"`
	Install     struct {
		CRDs                    string `json:"crds"`
		DisableHooks            bool   `json:"disableHooks"`
		DisableSchemaValidation bool   `json:"disableSchemaValidation"`
	} `json:"install"`
	Upgrade struct {
		CRDs string `json:"crds"`
	} `json:"upgrade"`
	Test struct {
		Enable bool `json:"enable"`
	} `json:"test"`
	postRendering
}

// releaseName returns the name that Helm is given.
func (s releaseSpec) releaseName(own string) string {
	const longest, hashed = 53, 12
	if s.TargetNamespace != "" {
		own = s.TargetNamespace + "-" + own
	}
	name := cmp.Or(s.ReleaseName, own)
	if len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%s-%.*x", name[:longest-hashed-1], hashed/2, sha256.Sum256([]byte(name)))
}

// skipsCRDs reports whether the chart's crds folder is never applied. An upgrade skips it by default, and an install does not.
func (s releaseSpec) skipsCRDs() bool {
	return s.Install.CRDs == "Skip" && cmp.Or(s.Upgrade.CRDs, "Skip") == "Skip"
}

// A plannedRelease is what helm-controller would hand to Helm.
type plannedRelease struct {
	helm.Release
	from  chartSource
	given releaseValues
	// noChart is why the chart is not at hand.
	noChart error
}

// plan works out a HelmRelease's chart and values. The chart's description is good even with an error.
func (p *pass) plan(u *unit) (r plannedRelease, err error) {
	spec, err := specOf[releaseSpec](u.definition)
	if err != nil {
		return r, err
	}
	if r.from, err = p.chartOf(u, spec); err != nil || u.Broken {
		return r, err
	}
	if r.given, err = p.valuesOf(u.definition, spec); err != nil {
		return r, err
	}
	r.Release = helm.Release{
		Name: spec.releaseName(u.Name), Namespace: u.Namespace, KubeVersion: p.Version, Place: u.Place,
		Layers:   []helm.Layer{{Values: r.given.values, Place: u.Place}},
		SkipCRDs: spec.skipsCRDs(), SkipTests: !spec.Test.Enable, SkipHooks: spec.Install.DisableHooks,
		SkipSchema: spec.Install.DisableSchemaValidation, Uncertain: r.given.partial || p.holdsPlaceholder([]any{r.given.values, spec.postRendering}),
	}
	if len(spec.PostRenderers) > 0 || !spec.CommonMetadata.isZero() {
		r.PostRender, r.PostRenderKey = spec.run, toJSON(spec.postRendering)
	}
	if r.Chart, r.noChart = r.from.load(p.store); r.noChart == nil {
		r.Defaults, err = r.from.defaults(r.Chart)
	}
	return r, err
}

// followRelease renders at once a chart that may make more of Flux's units or sources.
func (p *pass) followRelease(u *unit) {
	// What goes wrong is noted after the last pass.
	noted := len(u.Unread)
	r, err := p.plan(u)
	if u.Unread = u.Unread[:noted]; err != nil || r.Chart == nil || !r.MayMakeUnits() {
		return
	}
	contents, err := helm.Render(r.Release)
	u.hasGenerators = err != nil
	for _, made := range contents.Objects {
		if parsed, err := parse([]byte(made.JSON.Value())); err == nil && !made.Hook {
			p.record(u, Object{Unstructured: parsed, place: made.Origin}, true)
		}
	}
}

// installReleases gives each HelmRelease its source, and has its chart rendered.
func (p *pass) installReleases() {
	for _, u := range p.units {
		if u.Kind != model.HelmRelease {
			continue
		}
		r, err := p.plan(u)
		u.Sources = []model.Source{r.from.Source}
		p.describeAddon(u)
		if err != nil {
			p.fail(u, model.ReadSource, err)
		}
		if err != nil || u.Broken {
			continue
		}
		for _, g := range r.given.unknown {
			u.NoteUnread(model.ReadSource, g.cause, u.Place, "%s", g.reason)
		}
		u.Incomplete, u.SecretInputs = u.Incomplete || r.given.partial, append(u.SecretInputs, r.given.secrets...)
		if r.noChart != nil {
			helm.NoteMissing(u.Unit, r.noChart, r.Layers, u.Place)
		} else {
			helm.Install(u.Unit, r.Release)
		}
	}
}
