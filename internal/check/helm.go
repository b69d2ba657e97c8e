package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
)

// values are a chart's. Their shape is the chart's own.
type values = map[string]any

// A layer is some values, and where they are written.
type layer struct {
	values values
	// text is set for a file, to find a line in.
	text  string
	place Place
}

// helm layers a chart's values as Helm does, and returns the files among them. chart is its folder, if it is at hand.
func (in *inspection) helm(s appset.Source, chart string) (files []ValueFile) {
	helm := *cmp.Or(s.Helm, &appset.Helm{})
	var layers []layer
	read := func(name string) {
		l, err := in.argoCD.valueFile(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			in.incomplete = true
			in.report(RuleSource, Error, l.place, "Helm cannot read these values: %s", yamlFault(err))
		}
		layers = append(layers, l)
	}
	if chart != "" {
		read(path.Join(chart, "values.yaml"))
	}
	for i, entry := range helm.ValueFiles {
		file, local, err := in.valueFile(s, entry)
		files = append(files, file)
		place := func() Place { return in.at(fmt.Sprintf("%s.helm.valueFiles[%d]", s.Field, i)) }
		switch {
		case file.State == Found:
			read(local)
		case file.State == Unknown:
			in.incomplete = true
			if !in.argoCD.bare { // Which is said once.
				in.report(RuleSource, NotChecked, place(), "the value file %s %v", file.Path, err)
			}
		case err != nil:
			in.report(RuleSource, Error, place(), "the value file %s %v", entry, err)
		case !helm.IgnoreMissingValueFiles:
			in.report(RuleSource, Error, place(), "the value file %s is not in the repository; add it, or set ignoreMissingValueFiles", file.Path)
		case strings.ContainsAny(entry, "{}"):
			in.report(RuleSource, Warning, place(), "the value file %s has braces in its path, so it is never found; correct the placeholder", file.Path)
		}
	}
	if helm.Values != "" {
		l := layer{place: in.at(s.Field + ".helm.values")}
		if err := decodeValues([]byte(helm.Values), &l.values); err != nil {
			in.incomplete = true
			in.report(RuleSource, Error, l.place, "Helm cannot read the values once they are filled in: %s", yamlFault(err))
		}
		layers = append(layers, l)
	}
	for i, parameter := range helm.Parameters {
		layers = append(layers, layer{values: nested(parameter.Name, parameter.Value), place: in.at(fmt.Sprintf("%s.helm.parameters[%d]", s.Field, i))})
	}

	var merged values
	for _, l := range layers {
		merged = merge(merged, l.values)
	}
	var found contents
	found.scanValues(nil, merged)
	for i := range found.accounts {
		found.accounts[i].locate(layers)
	}
	in.absorb(found, in.Place)
	return files
}

// valueFile resolves an entry of valueFiles as Argo CD does.
func (in *inspection) valueFile(s appset.Source, entry string) (file ValueFile, local string, err error) {
	file = ValueFile{withoutCredentials(entry), Unknown}
	switch ref, rest, _ := strings.Cut(entry, "/"); {
	case strings.Contains(entry, "://"):
		return file, "", errors.New("is a URL")
	case strings.Contains(entry, "*"):
		return file, "", errors.New("is a pattern")
	case strings.HasPrefix(ref, "$ARGOCD_") || strings.Contains(rest, "$") || strings.HasPrefix(ref, "${"):
		return file, "", errors.New("has a variable of Argo CD's in its path")
	case strings.HasPrefix(ref, "$"):
		i := slices.IndexFunc(in.generated.Sources, func(other appset.Source) bool { return other.Ref == ref[1:] })
		if i < 0 {
			return ValueFile{entry, Absent}, "", fmt.Errorf("starts with %s, but no source has ref: %s", ref, ref[1:])
		}
		s, file.Path = in.generated.Sources[i], path.Clean(strings.TrimLeft(rest, "/"))
	case s.Chart != "":
		return file, "", errors.New("is in the chart")
	case ref == "":
		file.Path = path.Clean(strings.TrimLeft(rest, "/"))
	default:
		file.Path = path.Join(s.Path, entry)
	}
	local, file.State, err = in.locate(s, file.Path)
	return file, local, err
}

func (a *argoCD) valueFile(name string) (layer, error) {
	type valuesKey string
	return cached(a.files, valuesKey(name), func() (layer, error) {
		content, err := fs.ReadFile(a.repo.files, name)
		l := layer{text: string(content), place: a.repo.place(name, 0)}
		if err != nil {
			return l, err
		}
		if err = decodeValues(content, &l.values); err != nil {
			_, _ = fmt.Sscanf(yamlFault(err), "line %d:", &l.place.Line) // Not every message has one.
		}
		return l, err
	})
}

func decodeValues(content []byte, into *values) error {
	var document yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil || document.IsZero() {
		return err
	}
	keepLast(&document)
	return document.Decode(into)
}

// keepLast drops all but the last of a repeated key, which Helm allows and the decoder does not.
func keepLast(n *yaml.Node) {
	if n.Kind == yaml.MappingNode {
		last := make(map[string]int, len(n.Content)/2)
		for i := 0; i < len(n.Content); i += 2 {
			last[n.Content[i].Value] = i
		}
		kept := n.Content[:0]
		for i := 0; i+1 < len(n.Content); i += 2 {
			if last[n.Content[i].Value] == i {
				kept = append(kept, n.Content[i], n.Content[i+1])
			}
		}
		n.Content = kept
	}
	for _, child := range n.Content {
		keepLast(child)
	}
}

// merge returns over laid on base, and changes neither.
func merge(base, over values) values {
	if len(over) == 0 {
		return base
	}
	if len(base) == 0 {
		return over
	}
	merged := maps.Clone(base)
	for key, value := range over {
		lower, lowerIsMap := base[key].(values)
		if upper, isMap := value.(values); isMap && lowerIsMap {
			value = merge(lower, upper)
		}
		merged[key] = value
	}
	return merged
}

// nested returns the values that --set name=value gives. An index stays in its key, which is enough to find things by.
func nested(name, value string) values {
	const dot = "\x00"
	keys := strings.Split(strings.ReplaceAll(name, `\.`, dot), ".")
	var inner any = value
	if value == "null" {
		inner = nil
	}
	for _, key := range slices.Backward(keys) {
		inner = values{strings.Trim(strings.ReplaceAll(key, dot, "."), `"`): inner}
	}
	return inner.(values)
}

// locate finds the layer that gives the account its name, and the one that gives it its role.
func (a *account) locate(layers []layer) {
	find := func(keys []string, value string) (place Place) {
		for _, l := range layers {
			var at any = l.values
			for _, key := range keys {
				if inner, ok := at.(values); ok {
					at = inner[key]
				}
			}
			if at == nil {
				continue
			}
			place = l.place
			if i := strings.Index(l.text, value); i >= 0 && l.text != "" {
				place.Line = 1 + strings.Count(l.text[:i], "\n")
			}
		}
		return place
	}
	if a.arn != "" {
		a.arnPlace = find(a.arnKeys, irsaAnnotation)
	}
	if a.place = a.arnPlace; a.name != "" {
		a.place = find(a.nameKeys, ": "+a.name)
	}
	a.nameKeys, a.arnKeys = nil, nil
}
