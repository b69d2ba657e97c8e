package helm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// A Release is a chart, and all that an engine gives it.
type Release struct {
	Chart           *Chart
	Name, Namespace string
	// KubeVersion is the cluster's, such as 1.35. APIVersions are those beyond what that version has built in.
	KubeVersion string
	APIVersions []string
	// HelmTemplate is set for an engine that runs helm template, which also tells a chart that every API version that
	// Helm knows is served, the removed ones too.
	HelmTemplate bool
	// Layers go over the chart's own values, or over Defaults if that is not nil.
	Layers   []Layer
	Defaults Values

	SkipCRDs, SkipTests, SkipHooks, SkipSchema bool
	// Uncertain is set if some of the values are placeholders, or unknown. A failure may then be none in the cluster.
	Uncertain bool
	// Place is what installs the chart.
	Place origin.Place
	// PostRender gets all the objects, hooks and those of crds/ too, and may change the slice. PostRenderKey tells one such
	// function from another.
	PostRender    func([]model.Object) ([]model.Object, error)
	PostRenderKey string
}

// An Error is why a release was not rendered.
type Error struct{ model.Unread }

func (e *Error) Error() string { return e.Reason }

func failure(place origin.Place, format string, args ...any) *Error {
	return &Error{model.Unread{Step: model.RenderChart, Cause: model.Fails, Place: place, Reason: redact.Text(fmt.Sprintf(format, args...))}}
}

// MayMakeUnits reports whether the chart, or its values, could make Applications, ApplicationSets or Flux's units.
func (r Release) MayMakeUnits() bool {
	return r.Chart.MayMakeUnits() || holdsUnits(r.Defaults) || slices.ContainsFunc(r.Layers, func(l Layer) bool { return holdsUnits(l.Values) })
}

func (r Release) key() string {
	return digestOf([]byte(r.Chart.digest+layersDigest(r.Layers)), r.Name, r.Namespace, r.KubeVersion, r.APIVersions, r.HelmTemplate, r.Defaults,
		r.SkipCRDs, r.SkipTests, r.SkipHooks, r.SkipSchema, r.PostRenderKey)
}

// Install gives a unit a release, which render.Complete renders.
func Install(u *model.Unit, r Release) {
	key := r.key()
	u.AddInput(key)
	u.Pending = append(u.Pending, func(to *model.Unit, serves func(string) bool) { r.addTo(to, r.outcome(key, serves)) })
}

// InstallNow is Install for an engine that must see the objects, which it returns. The chart sees no CRD beyond APIVersions.
func InstallNow(u *model.Unit, r Release) []model.Object {
	key, before := r.key(), len(u.Objects)
	u.AddInput(key)
	r.addTo(u, r.outcome(key, nil))
	return u.Objects[before:]
}

// Render returns what a release deploys. The error is an *Error, which NoteMissing takes.
func Render(r Release) (model.Contents, error) {
	var u model.Unit
	if InstallNow(&u, r); u.Incomplete {
		return model.Contents{}, &Error{u.Unread[len(u.Unread)-1]}
	}
	return u.Contents, nil
}

// An outcome is shared by equal releases that one manifest installs.
type outcome struct {
	model.Contents
	failure *Error
	// unchecked says why the values were not held to all of a schema.
	unchecked string
	// lacking are the APIs that the chart asked for, and was not given.
	lacking []string
}

// outcome renders again while the chart asks for an API that the cluster gets from a CRD.
func (r Release) outcome(key string, serves func(string) bool) *outcome {
	type placed struct {
		key   string
		place origin.Place
	}
	for {
		o := memo.Get(&r.Chart.renders, placed{key, r.Place}, func() *outcome {
			o := &outcome{}
			o.failure = r.render(o)
			return o
		})
		if serves == nil {
			return o
		}
		found := slices.DeleteFunc(slices.Clone(o.lacking), func(api string) bool { return !serves(api) })
		if len(found) == 0 {
			return o
		}
		r.APIVersions, key = slices.Concat(r.APIVersions, found), key+digestOf(found)
	}
}

func (r Release) addTo(u *model.Unit, o *outcome) {
	if o.unchecked != "" {
		// It is true of the chart wherever that is installed, so it has no place and is said once.
		u.NoteUnread(model.CheckValues, model.Offline, origin.Place{}, "a values schema in the chart %s %s", r.Chart.Name(), o.unchecked)
	}
	if o.failure != nil {
		u.Incomplete = true
		r.note(u, o.failure)
		return
	}
	contents := o.Contents
	contents.Accounts = slices.Clone(contents.Accounts)
	for i, a := range contents.Accounts {
		a.Namespace = cmp.Or(a.Namespace, r.Namespace)
		a.Place, a.ARNPlace = cmp.Or(placeOf(r.Layers, a.Name), a.Place), placeOf(r.Layers, a.ARN)
		contents.Accounts[i] = a
	}
	if len(u.Objects) == 0 {
		u.Objects, contents.Objects = slices.Clip(contents.Objects), nil // A fleet has too many to hold twice.
	}
	u.Add(contents, r.Place)
}

func (r Release) note(u *model.Unit, e *Error) {
	if u.Broken {
		return
	}
	gap := e.Unread
	if gap.Place = cmp.Or(gap.Place, r.Place); r.Uncertain && gap.Cause == model.Fails && gap.Step != model.CheckKubeVersion {
		gap.Cause, gap.Reason = model.Offline, "some of its values are known only in the cluster, and without them "+gap.Reason
	}
	u.Unread = append(u.Unread, gap)
}

// NoteMissing notes why a unit lacks a chart's objects. If the chart is only not at hand, the unit gets the accounts and
// images that its values seem to name.
func NoteMissing(u *model.Unit, err error, layers []Layer, place origin.Place) {
	u.AddInput(layersDigest(layers))
	gap, ok := errors.AsType[*Error](err)
	if !ok {
		gap = failure(place, "%v", err)
	}
	switch {
	case errors.Is(err, source.ErrNotFetched):
		gap.Cause, u.LacksChart = model.NotFetched, true
	case errors.Is(err, source.ErrUnreachable):
		gap.Cause, u.LacksChart = model.Offline, true
	default:
		u.Incomplete = true
	}
	Release{Place: place}.note(u, gap)
	u.Add(Scan(layers...), place)
}
