package argocd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/helm"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// helmSpec is the helm block of a source.
type helmSpec struct {
	ReleaseName, Namespace, KubeVersion, Version string
	APIVersions                                  []string

	ValueFiles     []string
	Values         string
	ValuesObject   json.RawMessage
	Parameters     []parameter
	FileParameters []struct{ Name, Path string }

	IgnoreMissingValueFiles, PassCredentials, SkipCrds, SkipTests, SkipSchemaValidation bool
}

type parameter struct {
	Name, Value string
	ForceString bool
}

// values are what a source gives its chart, while they are being read.
type values struct {
	*application
	source *sourceSpec
	// at is the chart's folder, unless it is published. chart is nil if it is not at hand.
	at    *location
	chart *helm.Chart

	layers []helm.Layer
	files  []model.ValueFile
	// unknown is set if some could not be read here, and fails if Argo CD could not read them either.
	unknown, fails bool
}

// read lays the values out in the order in which Helm applies what Argo CD passes to it.
func (v *values) read() {
	block := v.source.Helm
	for i, entry := range block.ValueFiles {
		v.readFile(entry, fmt.Sprintf("valueFiles[%d]", i))
	}
	if field, text := "values", []byte(block.Values); len(text)+len(block.ValuesObject) > 0 {
		if block.ValuesObject != nil {
			field, text = "valuesObject", block.ValuesObject
		}
		l, err := helm.Layer{Place: v.place(field)}, error(nil)
		if l.Values, err = helm.ParseValues(text); err != nil {
			v.note(model.Fails, l.Place, "Helm cannot read the values once they are filled in: %s", yamldoc.Fault(err))
		}
		v.layers = append(v.layers, l)
	}
	for _, forced := range []bool{false, true} {
		for i, p := range block.Parameters {
			if p.ForceString != forced {
				continue
			}
			set := helm.Set
			if forced {
				set = helm.SetString
			}
			v.layers = append(v.layers, set(p.Name+"="+escapeCommas(v.expand(v.source, p.Value)), v.place(fmt.Sprintf("parameters[%d]", i))))
		}
	}
	for i, p := range block.FileParameters {
		place, f := v.place(fmt.Sprintf("fileParameters[%d]", i)), v.find(p.Path, true)
		if f.notFound == nil && f.tree != nil {
			var err error
			if f.content, err = fs.ReadFile(f.tree.Repo.FS, f.local); err != nil {
				f.notFound = &notFound{cause: model.Fails, text: "cannot be read: " + yamldoc.Fault(err)}
			}
		}
		if f.notFound != nil {
			v.noteNotFound(f, place, "the file")
			continue
		}
		v.layers = append(v.layers, helm.SetFile(p.Name, f.content, place))
	}
}

// withDefaults returns the layers over those of a chart that could not be loaded.
func (v *values) withDefaults() []helm.Layer {
	if v.at == nil || v.at.folder == "" {
		return v.layers
	}
	defaults, _ := helm.ReadFile(v.at.Repo, path.Join(v.at.folder, "values.yaml")) // A chart need not have any.
	return append([]helm.Layer{defaults}, v.layers...)
}

// escapeCommas keeps a parameter's value whole, unless it is a list in Helm's braces.
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}
	return strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
}

func (v *values) place(field string) origin.Place {
	return v.application.at(v.source.field + ".helm." + field)
}

func (v *values) note(cause model.Cause, place origin.Place, format string, args ...any) {
	v.Incomplete, v.unknown, v.fails = true, true, v.fails || cause == model.Fails
	v.noteUnread(model.ReadSource, cause, place, format, args...)
}

func (v *values) noteNotFound(f file, place origin.Place, what string) {
	if f.reported {
		v.unknown = true
		v.Incomplete = v.Incomplete || f.tree != nil
		return
	}
	v.note(f.notFound.cause, place, "%s %s %s", what, f.path, f.notFound.text)
}

func (v *values) readFile(entry, field string) {
	optional := v.source.Helm.IgnoreMissingValueFiles
	entry, decrypted := cutSecretsScheme(entry)
	if decrypted {
		// The plugin does not ask Argo CD whether a file may be missing.
		entry, optional = strings.CutPrefix(entry, "?")
	}
	f, state := v.find(entry, !optional), model.Absent
	switch {
	case f.notFound == nil:
		var l helm.Layer
		var err error
		if state = model.Found; f.tree != nil {
			l, err = helm.ReadFile(f.tree.Repo, f.local)
		} else {
			l.Place = v.place(field)
			l.Values, err = helm.ParseValues(f.content)
		}
		if decrypted && l.Values["sops"] != nil {
			l, state = withPlaceholders(l), model.Unchecked
			v.note(model.Offline, v.place(field), "the values that SOPS has encrypted were given stand-ins")
		}
		if v.layers = append(v.layers, l); err != nil {
			fault := yamldoc.FaultAtLine(err)
			if f.tree == nil { // The place is then the Application's.
				fault = yamldoc.Fault(err)
			}
			v.note(model.Fails, l.Place, "Helm cannot read these values: %s", fault)
		}
	case !f.notFound.absent:
		if v.noteNotFound(f, v.place(field), "the value file"); f.notFound.cause != model.Fails {
			state = model.Unchecked
		}
	case !optional && decrypted:
		v.note(model.Fails, v.place(field), "the value file %s %s; add it, or write secrets://? before its path", f.path, f.notFound.text)
	case !optional:
		v.note(model.Fails, v.place(field), "the value file %s %s; add it, or set ignoreMissingValueFiles", f.path, f.notFound.text)
	case strings.ContainsAny(f.path, "{}"):
		v.noteUnread(model.ReadSource, model.Suspect, v.place(field), "the value file %s has braces in its path, so it is never found; correct the placeholder", f.path)
	}
	v.files = append(v.files, model.ValueFile{Path: f.path, State: state})
}

// A file is one that a helm block names. It is local in a tree, or else content of a published chart's.
type file struct {
	// path is from the top of the one or the other.
	path    string
	tree    *tree
	local   string
	content []byte
	// notFound is why it was not found, and reported is set if another gap says as much.
	notFound *notFound
	reported bool
}

// find resolves an entry of valueFiles or fileParameters as Argo CD does.
func (v *values) find(entry string, required bool) file {
	name := v.expand(v.source, entry)
	ref, rest, _ := strings.Cut(entry, "/")
	offline := func(text string) file {
		return file{path: redact.URLs(entry), notFound: &notFound{cause: model.Offline, text: text}}
	}
	switch scheme, _, isURL := strings.Cut(name, "://"); {
	case isURL && (scheme == "http" || scheme == "https"):
		return offline("is a URL")
	case isURL:
		return offline("is read by a plugin of Helm's")
	case strings.Contains(name, "*"):
		return offline("is a pattern")
	case strings.HasPrefix(ref, "$") && v.spec.several:
		// A single source has no refs, and takes the word for a variable that is empty.
		return v.findByRef(ref, path.Clean(strings.TrimLeft(v.expand(v.source, rest), "/")), required)
	case v.at == nil:
		return v.findInChart(path.Clean(strings.TrimLeft(name, "/")))
	case path.IsAbs(name):
		name = path.Clean(strings.TrimLeft(name, "/"))
	default:
		name = path.Join(v.source.Path, name)
	}
	f := v.findIn(v.at.tree, name, required)
	f.reported = f.notFound != nil && (f.reported || v.at.folder == "" && !f.notFound.absent)
	return f
}

func (v *values) findByRef(ref, name string, required bool) file {
	i := slices.IndexFunc(v.spec.sources, func(other *sourceSpec) bool { return "$"+other.Ref == ref })
	problem := ""
	switch {
	case i < 0:
		problem = "no source has ref: " + ref[1:]
	case len(v.spec.sources) == 1:
		problem = "Argo CD takes no ref from a list of one source; start the path with / instead"
	case v.spec.sources[i].Chart != "":
		problem = "that source is a chart, to which Argo CD cannot refer"
	default:
		return v.findIn(v.open(v.spec.sources[i]), name, required)
	}
	return file{path: ref + "/" + name, notFound: &notFound{cause: model.Fails, text: fmt.Sprintf("starts with %s, but %s", ref, problem)}}
}

func (v *values) findIn(t *tree, name string, required bool) file {
	v.engine.dryRun.notePath(t, name, required)
	f := file{path: name, tree: t}
	f.local, f.notFound = t.locate(name, v.Owner.Cluster)
	f.reported = f.notFound != nil && f.notFound.cause != model.Fails && v.engine.root.Partial()
	return f
}

func (v *values) findInChart(name string) file {
	f, found := file{path: name}, false
	if v.chart == nil {
		f.notFound, f.reported = &notFound{cause: model.Offline}, true
	} else if f.content, found = v.chart.File(name); !found {
		f.notFound = &notFound{cause: model.Fails, absent: true, text: "is not in the chart " + cmp.Or(v.source.Chart, v.chart.Name())}
	}
	return f
}
