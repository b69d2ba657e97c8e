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
	// Flux is set for a part that works under Flux too.
	Flux bool `json:"-" yaml:"flux"`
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
			if engine == "flux" && slices.ContainsFunc(selected, func(part Part) bool { return part.Name == name && !part.Flux }) {
				problems.Addf("--with", "the part %s needs Argo CD, and this repository is for Flux; leave the part out", name)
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
	part := Part{Name: name}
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
