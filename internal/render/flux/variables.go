package flux

import (
	"cmp"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

type postBuild struct {
	Substitute         map[string]string `json:"substitute"`
	SubstituteFrom     []ref             `json:"substituteFrom"`
	SubstituteStrategy string            `json:"substituteStrategy"`
}

// variables are those of one Kustomization.
type variables struct {
	values map[string]string
	// encrypted has the object that each variable with no value here comes from.
	encrypted map[string]ref
	// notInGit are the objects that are not in Git. They may have any variable.
	notInGit []ref
}

// variableUses are what became of a Kustomization's variables.
type variableUses struct {
	// files is the build that they are written in.
	files *build
	// undefined have no value and no default. retyped are published as text, and land as a number, a boolean or null.
	undefined, retyped []Use
	// unsubstituted are all that look like variables, where nothing is substituted.
	unsubstituted []Use
	// offered are the names in the ConfigMaps and Secrets that it takes variables from.
	offered []string
	// unknown has the names of those that cannot be known, by where they come from.
	unknown map[string][]string
}

// A Use is a variable in an object.
type Use struct {
	Variable, Value string
	// Object is the kind and the name, with a slash between.
	Object string
	// File is where the object is written, in its source. A patch or a generator may have put the variable there from
	// another file.
	File string
}

var variableName = regexp.MustCompile(`^[_[:alpha:]][_[:alpha:][:digit:]]*$`)

// variablesOf returns nil where Flux substitutes nothing.
func (p *pass) variablesOf(u *unit, spec postBuild) (*variables, error) {
	v := &variables{values: map[string]string{}, encrypted: map[string]ref{}}
	for _, from := range spec.SubstituteFrom {
		r := ref{from.Kind, u.OwnNamespace, from.Name}
		o, found := p.find(r)
		if !found {
			v.notInGit = append(v.notInGit, r)
			continue
		}
		for name, value := range o.data() {
			if !variableName.MatchString(name) {
				return nil, failsf("the key %s of %s cannot be a variable, so Flux applies nothing of Kustomization %s; use letters, digits and _", name, r, u.Name)
			}
			delete(v.values, name)
			delete(v.encrypted, name)
			if u.offered = append(u.offered, name); isEncrypted(value) {
				v.encrypted[name] = r
			} else if v.values[name] = value; r.Kind == secret {
				u.SecretInputs = append(u.SecretInputs, value)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Substitute)) {
		if v.values[name] = spec.Substitute[name]; !variableName.MatchString(name) {
			return nil, failsf("%s in postBuild.substitute cannot be a variable, so Flux applies nothing of Kustomization %s; use letters, digits and _", name, u.Name)
		}
	}
	if len(v.values)+len(v.encrypted)+len(v.notInGit) == 0 && spec.SubstituteStrategy != "Always" {
		return nil, nil
	}
	return v, nil
}

// whyUnknown says where a variable with no value here may come from, if anywhere.
func (v *variables) whyUnknown(name string) string {
	if r, ok := v.encrypted[name]; ok {
		return "the " + r.String() + ", which is encrypted"
	}
	if len(v.notInGit) == 0 {
		return ""
	}
	var names []string
	for _, r := range v.notInGit {
		names = append(names, "the "+r.String())
	}
	return strings.Join(names, " or ") + ", which is not in Git"
}

// placeholder returns what stands for a value that cannot be known. It is legal as a name, a label and a host's name.
func (p *pass) placeholder(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	text := strings.Join(append([]string{"unknown"}, words...), "-")
	p.placeholders[text] = true
	return text
}

// holdsPlaceholder reports whether a value of JSON's will be different on the real cluster.
func (p *pass) holdsPlaceholder(value any) bool {
	text := toJSON(value)
	for placeholder := range p.placeholders {
		if strings.Contains(text, placeholder) {
			return true
		}
	}
	return isEncrypted(text) || strings.Contains(text, encryptedPlaceholder)
}

// reportVariables gives each Kustomization its gaps. One that cannot be known is said in the same words for all.
func (p *pass) reportVariables() {
	offered, unknown, firstUser := maps.Clone(p.published), map[string][]string{}, map[string]origin.Place{}
	for _, u := range p.units {
		for _, name := range u.offered {
			offered[name] = ""
		}
		for why, names := range u.unknown {
			unknown[why], firstUser[why] = append(unknown[why], names...), cmp.Or(firstUser[why], u.Place)
		}
	}
	mutator := p.findMutator()
	for _, u := range p.units {
		for _, why := range slices.Sorted(maps.Keys(u.unknown)) {
			u.NoteUnread(model.BuildOverlay, model.Offline, firstUser[why], "the values of variables from %s: %s", why, list(unknown[why]))
		}
		for _, use := range u.undefined {
			if p.isLenient() {
				u.EmptyVariables = append(u.EmptyVariables, u.locate(use))
			} else {
				u.UndefinedVariables, u.Broken = append(u.UndefinedVariables, u.locate(use)), true
			}
		}
		for _, use := range u.unsubstituted {
			switch _, ok := offered[use.Variable]; {
			case ok && mutator != nil:
				p.placeholders["${"+use.Variable+"}"] = true
				u.NoteUnread(model.BuildOverlay, model.Offline, mutator.place,
					"the variables under Kustomizations that have no postBuild, since the %s may give them one in the cluster", mutator.ref())
				u.Unread = slices.Compact(u.Unread)
			case ok:
				u.UnsubstitutedVariables = append(u.UnsubstitutedVariables, u.locate(use))
			}
		}
		for _, use := range u.retyped {
			read, _ := yaml.YAMLToJSON([]byte(use.Value)) // It is retyped because it parses.
			u.Retyped = append(u.Retyped, model.Retyped{
				Field: u.locate(use), Read: string(read), Published: true,
				Type:       cmp.Or(map[string]string{"true": "boolean", "false": "boolean", "null": "null"}[string(read)], "number"),
				HowToQuote: "write ${quote}${" + use.Variable + "}${quote}, since Kustomize drops plain quotes",
			})
		}
	}
}

var mutatorName = regexp.MustCompile(`kustomiz.*mutat|mutat.*kustomiz`)

// findMutator returns something that changes Kustomizations as they are admitted. Of a chart, only the name tells.
func (p *pass) findMutator() *Object {
	for _, u := range p.units {
		for _, o := range u.objects {
			if o.GetKind() == model.HelmRelease && mutatorName.MatchString(o.GetName()) {
				return &o
			}
			if kind := o.GetKind(); strings.HasPrefix(kind, "Mutating") || strings.HasSuffix(o.group(), "kyverno.io") {
				text := toJSON(o.Object)
				if strings.Contains(text, "postBuild") || kind == "MutatingWebhookConfiguration" && strings.Contains(text, kustomizeGroup+`"`) {
					return &o
				}
			}
		}
	}
	return nil
}

// list returns some names in order, but not a screenful.
func list(names []string) string {
	const most = 8
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > most {
		names = append(names[:most:most], "and more")
	}
	return strings.Join(names, ", ")
}

// locate finds where a variable is written: in the object's file, or else in a patch or a file of values.
func (u *unit) locate(use Use) model.Field {
	from, written := u.files.from, regexp.MustCompile(`(^|[^$])\$\{#?`+regexp.QuoteMeta(use.Variable)+`\b`)
	for _, name := range append([]string{use.File}, u.files.opened...) {
		content, _ := fs.ReadFile(from.FS, name) // It may be a folder.
		for i, line := range strings.Split(string(content), "\n") {
			if strings.Contains(line, "${") && written.MatchString(line) && !strings.HasPrefix(strings.TrimSpace(line), "#") &&
				(use.Value == "" || !strings.Contains(line, "${quote}")) {
				return model.Field{Key: use.Variable, Value: use.Value, Place: from.place(name, i+1)}
			}
		}
	}
	return model.Field{Key: use.Variable, Value: use.Value, Place: from.place(use.File, 0)}
}
