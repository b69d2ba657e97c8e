package argocd

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unique"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// manifests are what a source deploys. Sources that deploy the same share them.
type manifests struct {
	model.Contents
	model.Gaps
	// definitions are the Applications and ApplicationSets among the objects.
	definitions []*definition
	// isValues is set for a file that is YAML, but of something other than objects.
	isValues bool
}

// incomplete reports whether there may be more than was read.
func (m *manifests) incomplete() bool { return len(m.Losses()) > 0 }

func (m *manifests) add(more manifests) {
	m.Merge(more.Contents)
	m.Unread, m.definitions = append(m.Unread, more.Unread...), append(m.definitions, more.definitions...)
}

// lacksDefinitions reports whether one could not be read.
func (m *manifests) lacksDefinitions() bool {
	return slices.ContainsFunc(m.Unread, func(u model.Unread) bool { return u.Step == model.ReadManifest })
}

// A definition is an ApplicationSet, or an Application that is written out.
type definition struct {
	set         *appset.Set
	application *appset.Application

	name, namespace string
	// spec tells whether two definitions of one name make the same.
	spec  unique.Handle[string]
	text  string
	place origin.Place
	// file is its name in its repository, unless Helm or Kustomize made the definition. Its fields then have no lines.
	file string
}

func (d *definition) kind() string {
	if d.set != nil {
		return "ApplicationSet"
	}
	return model.Application
}

// at returns the place of one of the definition's lines.
func (d *definition) at(position appset.Position) origin.Place {
	place := d.place
	if d.file != "" {
		place.Line = position.Line
	}
	return place
}

func isDefinition(o model.Object) bool {
	return o.Group() == "argoproj.io" && (o.Kind == model.Application || o.Kind == "ApplicationSet")
}

// readDefinitions adds those of some YAML or JSON, of which objects are the ones that Kubernetes could decode. like has
// the place and the file that they all share.
func (m *manifests) readDefinitions(content []byte, objects []model.Object, like definition) {
	sets, problems, err := appset.Read(like.file, bytes.NewReader(content))
	if err != nil {
		m.NoteUnread(model.ReadManifest, model.Offline, like.place, "%v", err)
	}
	applications, more := appset.Applications(like.file, content)
	for _, p := range append(problems, more...) {
		noteProblem(&m.Gaps, p, like.at(p.Position))
	}
	var found []*definition
	for _, s := range sets {
		found = append(found, &definition{set: s, name: s.Name, namespace: s.Namespace, place: like.at(s.Position), file: like.file})
	}
	for _, a := range applications {
		found = append(found, &definition{application: a, name: a.Name, place: like.at(a.Locate("")), file: like.file})
	}
	slices.SortStableFunc(found, func(a, b *definition) int { return cmp.Compare(a.place.Line, b.place.Line) })

	type key struct{ kind, name string }
	written := map[key][]model.Object{}
	for _, o := range objects {
		if isDefinition(o) {
			written[key{o.Kind, o.Name}] = append(written[key{o.Kind, o.Name}], o)
		}
	}
	lines := strings.SplitAfter(string(content), "\n")
	for i, d := range found {
		first, end := min(len(lines), max(d.place.Line-1, 0)), len(lines)
		if i+1 < len(found) {
			end = min(end, max(found[i+1].place.Line-1, first+1))
		}
		if d.file == "" {
			first, end = 0, len(lines)
		}
		d.text = strings.Join(lines[first:end], "")
		d.spec = unique.Make(d.text)
		if k := (key{d.kind(), d.name}); len(written[k]) > 0 {
			var object struct{ Spec json.RawMessage }
			_ = written[k][0].Decode(&object) // It is JSON.
			d.namespace, d.spec, written[k] = written[k][0].Namespace, unique.Make(string(object.Spec)), written[k][1:]
		}
	}
	m.definitions = append(m.definitions, found...)
}

// built returns what Helm or Kustomize made, with the definitions in it. They are kept with repo.
func built(repo *source.Repository, c model.Contents) manifests {
	m := manifests{Contents: c}
	for _, o := range c.Objects {
		if !isDefinition(o) {
			continue
		}
		read := memo.Get(&repo.Cache, o, func() (read manifests) {
			read.readDefinitions([]byte(o.JSON.Value()), []model.Object{o}, definition{place: o.Origin})
			for _, d := range read.definitions {
				d.text = asYAML(o)
			}
			return read
		})
		m.add(read)
	}
	return m
}

// asYAML gives an object a text without JSON's escapes, in which keys and paths can be looked for.
func asYAML(o model.Object) string {
	var fields any
	_ = o.Decode(&fields) // It is JSON, all of which YAML can hold.
	text, _ := yaml.Marshal(fields)
	return string(text)
}

var causes = map[appset.Kind]model.Cause{appset.Failed: model.Fails, appset.Warning: model.Suspect, appset.NotChecked: model.Offline}

func noteProblem(gaps *model.Gaps, p appset.Problem, place origin.Place) {
	reason := redact.Text(p.Message)
	if p.Set != "" {
		reason = "ApplicationSet " + p.Set + ": " + reason
	}
	gaps.NoteUnread(model.ReadManifest, causes[p.Kind], place, "%s", reason)
}
