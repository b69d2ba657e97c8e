package load

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/fields"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// ConfigFile is what a repository with no Pulumi project has in place of stacks' settings.
const ConfigFile = ".gitops-bridge.yaml"

type config struct {
	// Kubernetes is the version of a cluster that states none.
	Kubernetes string   `json:"kubernetes"`
	Roots      []string `json:"roots"`
	Policy     struct {
		Severity   map[string]string                   `json:"severity"`
		Exceptions map[string]platform.PolicyException `json:"exceptions"`
	} `json:"policy"`

	file string
	// lines has that of each setting, by its path.
	lines map[string]int
}

// readConfig returns an empty configuration for a repository that has none.
func readConfig(repo *source.Repository) (*config, error) {
	c := &config{file: repo.Place(ConfigFile, 0).File, lines: map[string]int{}}
	content, err := fs.ReadFile(repo.FS, ConfigFile)
	switch misnamed := strings.TrimSuffix(ConfigFile, "yaml") + "yml"; {
	case errors.Is(err, fs.ErrNotExist) && repo.Find(misnamed) == nil:
		return nil, fmt.Errorf("%s is not read; rename it to %s", repo.Place(misnamed, 0).File, ConfigFile)
	case errors.Is(err, fs.ErrNotExist):
		return c, nil
	case err != nil:
		return nil, err
	}
	problems := c.decode(content)
	if len(problems) == 0 {
		problems = c.validate()
	}
	for i, problem := range problems {
		problems[i].Layer = c.locate(problem.Path).Where()
	}
	return c, problems.Err()
}

func (c *config) decode(content []byte) (ps bridge.Problems) {
	for document, err := range yamldoc.Documents[yaml.Node](content) {
		if err == nil {
			// This refuses repeated keys, and aliases that expand without bound.
			err = document.Decode(new(any))
		}
		switch {
		case err != nil:
			ps.Addf("", "%s", yamldoc.Fault(err))
		case len(c.lines) > 0 && document.Content[0].ShortTag() != "!!null":
			ps.Addf("", "line %d starts a second YAML document; remove the ---", document.Line)
		default:
			if c.checkShape(&ps, "", document.Content[0], reflect.TypeFor[config]()); len(ps) == 0 && document.Decode(c) != nil {
				ps.Addf("", "a merge (<<) brings in a value of the wrong kind; write the values out")
			}
		}
		if len(ps) > 0 {
			break
		}
	}
	return ps
}

// checkShape reports unknown keys and values of the wrong kind by their paths, which the decoder would not.
func (c *config) checkShape(ps *bridge.Problems, path string, n *yaml.Node, t reflect.Type) {
	if n.Alias != nil {
		n = n.Alias
	}
	switch kind := t.Kind(); {
	case n.ShortTag() == "!!null":
	case kind == reflect.String && n.Kind != yaml.ScalarNode:
		ps.Addf(path, "must be text; put it in quotes")
	case kind == reflect.Slice && n.Kind != yaml.SequenceNode:
		ps.Addf(path, "must be a list; write it as [a, b]")
	case kind == reflect.Slice:
		for _, item := range n.Content {
			c.checkShape(ps, path, item, t.Elem())
		}
	case kind == reflect.String:
	case n.Kind != yaml.MappingNode:
		ps.Addf(path, "must be a map, with a name and a colon before each entry")
	default:
		for pair := range slices.Chunk(n.Content, 2) {
			if pair[0].ShortTag() == "!!merge" {
				c.checkShape(ps, path, pair[1], t)
				continue
			}
			setting := fields.Join(path, pair[0].Value)
			c.lines[setting] = pair[0].Line
			if inner, known := entryType(t, pair[0].Value); inner != nil {
				c.checkShape(ps, setting, pair[1], inner)
			} else {
				ps.Addf(setting, "no such setting; %s", bridge.Suggest(pair[0].Value, known))
			}
		}
	}
}

// entryType returns the type of an entry of a map or a struct or, if there is no such entry, the keys that there are.
func entryType(t reflect.Type, key string) (_ reflect.Type, known []string) {
	if t.Kind() == reflect.Map {
		return t.Elem(), nil
	}
	for _, f := range fields.Of(t) {
		if f.Key == key {
			return t.FieldByIndex(f.Index).Type, nil
		}
		known = append(known, f.Key)
	}
	return nil, known
}

func (c *config) validate() (ps bridge.Problems) {
	if c.Kubernetes != "" {
		var err error
		if c.Kubernetes, err = MinorVersion(c.Kubernetes); err != nil {
			ps.Addf("kubernetes", "%v", err)
		}
	}
	policy := platform.Policy{Severity: c.Policy.Severity, Exceptions: c.Policy.Exceptions}
	ps.Nest("policy", append(fields.Check(policy), policy.Validate()...))
	return ps
}

// locate returns the line of a setting, or else of the nearest section.
func (c *config) locate(setting string) origin.Place {
	for setting != "" && c.lines[setting] == 0 {
		setting = setting[:max(0, strings.LastIndex(setting, "."))]
	}
	return origin.Place{File: c.file, Line: c.lines[setting]}
}

// settings returns those that all the repository's clusters share.
func (c *config) settings() *inventory.Settings {
	policy := inventory.Policy{Severity: c.Policy.Severity, Exceptions: map[string]inventory.Exception{}}
	for name, e := range c.Policy.Exceptions {
		policy.Exceptions[name] = inventory.Exception{Rule: e.Rule, Subject: e.Subject, Reason: e.Reason, Layer: ConfigFile, Inherited: true}
	}
	return &inventory.Settings{Policy: policy, Locate: c.locate}
}
