package parts

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

//go:embed all:folders
var folders embed.FS

// A Part is an optional piece of a platform repository.
type Part struct {
	Name string `json:"name" yaml:"-"`
	// Needs names the parts that it builds on.
	Needs []string `json:"needs,omitempty" yaml:"needs"`
	// Engines are those that it works under. The default is argocd alone.
	Engines []string `json:"-" yaml:"engines"`
	// Addons names those whose files it needs.
	Addons []string `json:"-" yaml:"addons"`
	// Settings are for the user to add, since the files that they belong in are the user's.
	Settings []Settings `json:"settings,omitempty" yaml:"settings"`
	// Next is what else is left to do.
	Next []string `json:"next,omitempty" yaml:"next"`
}

// Settings are what a part needs in one stack file.
type Settings struct {
	File string `json:"file" yaml:"file"`
	// Config is YAML to merge into the file's config, with examples where only the user knows the value.
	Config string `json:"config" yaml:"config"`
}

// Names lists the parts.
func Names() []string {
	entries, _ := folders.ReadDir("folders") // It is embedded.
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// NamesFor lists the parts that work under an engine.
func NamesFor(engine string) []string {
	return slices.DeleteFunc(Names(), func(name string) bool {
		_, err := Select([]string{name}, engine)
		return err != nil
	})
}

var engineNames = map[string]string{"argocd": "Argo CD", "flux": "Flux"}

// Select returns the named parts and those that they need, each once and after what it needs, for an engine.
// Its error holds bridge.Problems.
func Select(names []string, engine string) ([]Part, error) {
	var problems bridge.Problems
	var selected []Part
	for _, typed := range names {
		switch name := strings.ToLower(strings.TrimSpace(typed)); {
		case name == "": // After a trailing comma.
		case !slices.Contains(Names(), name):
			problems.Addf("--with", "there is no part %q; %s", typed, bridge.Suggest(name, Names()))
		default:
			var err error
			if selected, err = include(selected, name); err != nil {
				return nil, err
			}
			if part := selected[slices.IndexFunc(selected, func(part Part) bool { return part.Name == name })]; !slices.Contains(part.Engines, engine) {
				problems.Addf("--with", "the part %s needs %s, and this repository is for %s; leave the part out", name, engineNames[part.Engines[0]], engineNames[engine])
			}
		}
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return selected, nil
}

func include(selected []Part, name string) ([]Part, error) {
	if slices.ContainsFunc(selected, func(part Part) bool { return part.Name == name }) {
		return selected, nil
	}
	text, err := fs.ReadFile(folders, path.Join("folders", name, "part.yaml"))
	if err != nil {
		return nil, err
	}
	part := Part{Name: name, Engines: []string{"argocd"}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&part); err != nil {
		return nil, fmt.Errorf("part %s: %w", name, err)
	}
	for _, needed := range part.Needs {
		if selected, err = include(selected, needed); err != nil {
			return nil, err
		}
	}
	return append(selected, part), nil
}
