package flux

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

const (
	// maxPasses is far more than a real chain of sources and variables takes.
	maxPasses = 12
	// With variables, a Kustomization can apply itself under ever new names.
	maxUnits, maxDepth = 10_000, 50
)

// A pass follows the roots once. Flux reconciles until nothing changes, so a Kustomization may use a source or a
// ConfigMap that a later one applies: a pass finds those in the one before it.
type pass struct {
	*Engine
	// index has the objects that units can refer to, on the cluster where Flux runs.
	index, earlier map[ref]Object
	// asked has the answer to each question of the index.
	asked map[ref]Object
	units []*unit
	known map[ref]*unit
	// opened has the files of the repository under check that builds read.
	opened map[string]bool
	// placeholders are the values that stand for what cannot be known.
	placeholders map[string]bool
	// absences has what has been worked out about the objects that nothing applies.
	absences memo.Cache
}

// A unit is one of the model's, with what is needed to follow it.
type unit struct {
	*model.Unit
	definition Object
	parent     *unit
	// root is set for one that nothing applied at first.
	root    *root
	objects []Object
	// built is the folder that a Kustomization builds.
	built folder
	// remote is set if its kubeConfig sends its objects away from the cluster where Flux runs.
	remote    bool
	dependsOn []ref
	// absentSources are the sources that nothing applies.
	absentSources []ref
	// hasGenerators is set if its objects make others in a way that is not followed.
	hasGenerators bool
	variableUses
}

// mayApplyMore reports whether it may apply sources and units that were not seen.
func (u *unit) mayApplyMore() bool {
	return u.hasGenerators || u.Kind != model.HelmRelease && !u.remote && !u.Rendered()
}

// converge returns the pass after which nothing would change.
func (e *Engine) converge() *pass {
	var earlier map[ref]Object
	for n := 1; ; n++ {
		p := &pass{
			Engine: e, earlier: earlier, index: map[ref]Object{}, asked: map[ref]Object{}, known: map[ref]*unit{},
			opened: map[string]bool{}, placeholders: map[string]bool{},
		}
		p.run()
		if p.settled() {
			return p
		}
		if earlier = p.index; n == maxPasses {
			e.NoteUnread(model.ReadManifest, model.Suspect, p.units[0].Place,
				"what Flux applies does not settle, since Kustomizations change their own sources or variables; the state after %d rounds was checked", n)
			return p
		}
	}
}

func (p *pass) settled() bool {
	for r, answer := range p.asked {
		if !reflect.DeepEqual(answer.Unstructured, p.index[r].Unstructured) {
			return false
		}
	}
	return true
}

func (p *pass) run() {
	for _, o := range p.given {
		p.index[o.ref()] = o
	}
	for i := range p.roots {
		p.addRoot(&p.roots[i])
	}
	for next := 0; next < len(p.units); {
		first := next
		for ; next < len(p.units); next++ {
			if u := p.units[next]; u.Kind != model.HelmRelease {
				p.kustomization(u)
			}
		}
		for _, u := range p.units[first:next] {
			if u.Kind == model.HelmRelease && p.store != nil {
				p.followRelease(u)
			}
		}
	}
}

func (p *pass) addRoot(r *root) {
	definition := r.Object
	// A bootstrapped root applies itself, with the patches of its own folder.
	if applied, ok := p.find(r.ref()); ok && r.appliesItself {
		definition = applied
	}
	p.addUnit(definition, nil).root = r
}

// find returns an object of the cluster where Flux runs.
func (p *pass) find(r ref) (Object, bool) {
	o, ok := p.index[r]
	if !ok {
		o, ok = p.earlier[r]
	}
	if _, again := p.asked[r]; !again {
		p.asked[r] = o
	}
	return o, ok
}

// record adds an object that a unit applies. With follow, a unit is made of a Kustomization or a HelmRelease.
func (p *pass) record(u *unit, o Object, follow bool) {
	o.Owner, o.defaultNamespace = u.Name, cmp.Or(u.Namespace, u.OwnNamespace, bootstrapName)
	if u.objects = append(u.objects, o); !u.remote {
		p.noteStrictness(o)
	}
	switch {
	case u.remote && o.isUnit():
		u.NoteUnread(model.ReadManifest, model.Offline, u.Place, "what the Flux of another cluster makes of the Kustomizations and HelmReleases that it sends there")
		u.Unread = slices.Compact(u.Unread)
		return
	case u.remote:
		return
	case o.group() == operatorGroup && o.GetKind() == "ResourceSet":
		u.hasGenerators = true
		u.NoteUnread(model.ReadManifest, model.Offline, o.place, "what the ResourceSet %s makes, since its templates are not expanded", o.GetName())
	case o.isFluxs() && o.GetKind() == artifactGenerator:
		p.recordGenerator(u, o)
	case o.isFluxs() || o.GetAPIVersion() == "v1" && (o.GetKind() == configMap || o.GetKind() == secret):
		if _, taken := p.index[o.ref()]; !taken {
			p.index[o.ref()] = o
		}
	}
	if !o.isUnit() {
		return
	}
	chain := u.chain()
	switch first := p.known[o.ref()]; {
	case first == nil && (len(p.units) >= maxUnits || len(chain) >= maxDepth):
		if !u.Incomplete {
			p.fail(u, model.ReadManifest, failsf("it leads to more than %d units, or to more than %d levels of them; look for a Kustomization that applies itself under new names", maxUnits, maxDepth))
		}
	case first == nil:
		p.addUnit(o, u).Broken = !follow
	case first != u && first.root == nil && slices.Contains(chain, first):
		u.NoteUnread(model.ReadManifest, model.Suspect, o.place, "the Kustomizations apply each other in a cycle (%s), and so fight over %s; take it out of one folder",
			describeCycle(chain, first), first.Name)
	}
}

// chain returns the units from a root down to u.
func (u *unit) chain() (chain []*unit) {
	for ; u != nil; u = u.parent {
		chain = append(chain, u)
	}
	slices.Reverse(chain)
	return chain
}

// describeCycle names the units of a path from first on, and first again.
func describeCycle(path []*unit, first *unit) string {
	var names []string
	for _, u := range path[slices.Index(path, first):] {
		names = append(names, u.Name)
	}
	return strings.Join(append(names, first.Name), " -> ")
}
