package flux

import (
	"encoding/json"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/fluxroot"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// unitSpec is what a Kustomization and a HelmRelease spell alike.
type unitSpec struct {
	TargetNamespace string `json:"targetNamespace"`
	DependsOn       []ref  `json:"dependsOn"`
	KubeConfig      *struct {
		ConfigMapRef ref `json:"configMapRef"`
	} `json:"kubeConfig"`
}

// addUnit makes a unit of a Kustomization, a HelmRelease, or a root that is neither.
func (p *pass) addUnit(o Object, parent *unit) *unit {
	r := o.ref()
	spec, _ := specOf[unitSpec](o) // Whoever follows the unit decodes all of it, and reports that.
	u := &unit{definition: o, parent: parent, remote: spec.KubeConfig != nil, Unit: &model.Unit{
		Kind: r.Kind, Name: r.Name, Place: o.place, Namespace: spec.TargetNamespace, Owner: p.Cluster, Sources: []model.Source{},
		Definition: model.Definition{Text: o.text, OwnNamespace: r.Namespace, NamePlace: o.place, NamespacePlace: o.place},
	}}
	if parent != nil {
		u.Set, u.Parent, u.SecretInputs = parent.Name, parent.Unit, slices.Clone(parent.SecretInputs)
	}
	if u.Kind == model.HelmRelease && u.Namespace == "" {
		u.Namespace = r.Namespace
	}
	for _, other := range spec.DependsOn {
		u.dependsOn = append(u.dependsOn, ref{r.Kind, other.Namespace, other.Name}.from(r.Namespace))
	}
	switch {
	case !u.remote && p.stack.Spoke:
		u.Target = p.group.Hub
	case !u.remote, p.stack.Spoke && spec.KubeConfig.ConfigMapRef.Name == p.stack.ObjectName(fluxroot.KubeconfigName):
		u.Target = p.Cluster
	}
	p.units, p.known[r] = append(p.units, u), u
	return u
}

// complete fills in what only the last pass needs: each unit's manifest and contents.
func (p *pass) complete() {
	for _, u := range p.units {
		if u.Kind != model.Root {
			u.Manifest = json.RawMessage(redact.URLs(toJSON(u.definition.Object)))
		}
		if u.Kind == model.HelmRelease {
			continue
		}
		if named := u.definition.GetLabels()["addon"]; slices.Contains(p.Addons, named) {
			u.Addon = named
		}
		var found model.Contents
		for _, o := range u.objects {
			found.AddObject(o.Object, o.place)
		}
		u.Add(found, u.Place)
	}
}

// reportDependencies notes each dependsOn for which Flux would wait for ever.
func (p *pass) reportDependencies() {
	done := map[*unit]bool{}
	var visit func(path []*unit)
	visit = func(path []*unit) {
		u := path[len(path)-1]
		for _, r := range u.dependsOn {
			switch other := p.known[r]; {
			case other == nil && !u.Broken:
				if why := p.explainAbsent(r); why.cause != model.Offline {
					u.NoteUnread(model.ReadManifest, why.cause, u.Place, "it depends on the %s, which nothing in Git applies, so Flux would wait for ever; %s", r, why.reason)
				}
			case other == nil, done[other]:
			case slices.Contains(path, other):
				u.NoteUnread(model.ReadManifest, model.Fails, u.Place, "dependsOn makes a cycle (%s), so Flux applies none of them; remove one entry", describeCycle(path, other))
			default:
				visit(append(path, other))
			}
		}
		done[u] = true
	}
	for _, u := range p.units {
		if !done[u] {
			visit([]*unit{u})
		}
	}
}
