package flux

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/fluxcd/pkg/sourceignore/gitignore"
	"sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/deepmerge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

const maxComposedBytes = 128 << 20

type generatorSpec struct {
	PathPattern string `json:"pathPattern"`
	Sources     []struct {
		ref
		Alias string `json:"alias"`
	} `json:"sources"`
	Artifacts []struct {
		Name string     `json:"name"`
		Copy []copyStep `json:"copy"`
	} `json:"artifacts"`
}

// A copyStep puts files of one artifact into another, much as cp does.
type copyStep struct {
	From     string   `json:"from"`
	To       string   `json:"to"`
	Exclude  []string `json:"exclude"`
	Strategy string   `json:"strategy"`

	source *artifact
	// exactly makes To the new name of From, as a GitRepository's include does.
	exactly bool
}

// recordGenerator lets an ArtifactGenerator stand for each ExternalArtifact that it makes.
func (p *pass) recordGenerator(u *unit, o Object) {
	spec, _ := specOf[generatorSpec](o) // What uses an artifact reports that.
	if spec.PathPattern != "" {
		u.hasGenerators = true
		return
	}
	for _, made := range spec.Artifacts {
		p.index[ref{externalArtifact, o.ref().Namespace, made.Name}] = o
	}
}

// generatedArtifact returns one that an ArtifactGenerator makes. It is described as its first source.
func (p *pass) generatedArtifact(generator Object, r ref, q request) (_ *artifact, described model.Source, err error) {
	spec, err := specOf[generatorSpec](generator)
	if err != nil {
		return nil, described, err
	}
	sources := map[string]ref{}
	for _, s := range spec.Sources {
		sources["@"+s.Alias] = s.from(r.Namespace)
	}
	var steps []copyStep
	for _, made := range spec.Artifacts {
		if made.Name == r.Name {
			steps = made.Copy
		}
	}
	for i, step := range steps {
		alias, pattern, _ := strings.Cut(step.From, "/")
		to, isInArtifact := strings.CutPrefix(step.To, "@artifact/")
		switch _, known := sources[alias]; {
		case !known || !isInArtifact:
			return nil, described, failsf("the %s copies %s to %s; copy from @ALIAS/ of one of its sources, to @artifact/", generator.ref(), step.From, step.To)
		case step.Strategy == "Extract":
			return nil, described, offlinef("what it takes from the %s, which unpacks an archive", r)
		}
		from, first, err := p.artifactOf(sources[alias], request{q.by, ".", append(q.through, r)})
		if i == 0 {
			described = first
		}
		if err != nil {
			return nil, described, err
		}
		steps[i].source, steps[i].From, steps[i].To = from, pattern, "./"+to
	}
	a, err := compose(steps)
	if err != nil {
		err = failsf("the %s cannot make %s: %v", generator.ref(), r.Name, err)
	}
	return a, described, err
}

// compose returns the artifact that some steps make.
func compose(steps []copyStep) (*artifact, error) {
	if len(steps) == 0 {
		return nil, failsf("it copies nothing")
	}
	type composedKey string
	// A source is printed as its address, which is the same for all who use it.
	return memo.Try(&steps[0].source.Cache, composedKey(fmt.Sprintf("%#v", steps)), func() (*artifact, error) {
		c := composer{files: fstest.MapFS{}, copies: map[string]folder{".": {steps[0].source, "."}}}
		for _, step := range steps {
			if err := c.run(step); err != nil {
				return nil, err
			}
		}
		return &artifact{Repository: &source.Repository{FS: c.files}, copies: c.copies}, nil
	})
}

type composer struct {
	files  fstest.MapFS
	copies map[string]folder
	bytes  int
}

func (c *composer) run(step copyStep) error {
	if !strings.ContainsAny(step.From, "*?[]") {
		name, to := cleanPath(step.From), cleanPath(step.To)
		info, err := fs.Stat(step.source.FS, name)
		if err != nil {
			return fmt.Errorf("its source has no %s", name)
		}
		if existing, err := c.files.Stat(to); !step.exactly && (info.IsDir() || strings.HasSuffix(step.To, "/") || err == nil && existing.IsDir()) {
			to = path.Join(to, path.Base(name))
		}
		return c.copy(step, name, to, name)
	}
	matches, _ := fs.Glob(step.source.FS, step.From) // A bad pattern matches nothing.
	if len(matches) == 0 {
		return fmt.Errorf("no file matches %s", step.From)
	}
	// Only a pattern that ends in /** loses its folder.
	prefix, isContents := strings.CutSuffix(step.From, "/**")
	base := path.Dir(step.From[:strings.IndexAny(step.From, "*?[]")+1])
	if isContents {
		c.copies[cleanPath(step.To)] = cmp.Or(c.copies[cleanPath(step.To)], folder{step.source, base})
	}
	for _, name := range matches {
		relative := name
		if isContents {
			relative = strings.TrimPrefix(name, prefix+"/")
		}
		if err := c.copy(step, name, cleanPath(path.Join(step.To, relative)), base); err != nil {
			return err
		}
	}
	return nil
}

// copy copies a file or a folder. The step's exclusions are matched from the source's top, and from base.
func (c *composer) copy(step copyStep, from, to, base string) error {
	return fs.WalkDir(step.source.FS, from, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if slices.ContainsFunc(step.Exclude, func(text string) bool {
			pattern := gitignore.ParsePattern(text, nil)
			return pattern.Match(segments(name), entry.IsDir()) == gitignore.Exclude ||
				pattern.Match(segments(strings.TrimPrefix(name, base+"/")), entry.IsDir()) == gitignore.Exclude
		}) {
			return nil
		}
		target := path.Join(to, name)
		if from != "." {
			target = path.Join(to, strings.TrimPrefix(name, from))
		}
		if c.copies[target] = (folder{step.source, name}); entry.IsDir() {
			return nil
		}
		content, err := fs.ReadFile(step.source.FS, name)
		if err != nil {
			return nil //nolint:nilerr // What cannot be read fails the build that needs it.
		}
		if c.bytes += len(content); c.bytes > maxComposedBytes {
			return fmt.Errorf("it would have more than %d MiB; copy less", maxComposedBytes>>20)
		}
		if existing := c.files[target]; existing != nil && step.Strategy == "Merge" && name == from {
			if content, err = mergeYAML(existing.Data, content); err != nil {
				return fmt.Errorf("merging %s: %s", name, yamldoc.Fault(err))
			}
		}
		c.files[target] = &fstest.MapFile{Data: content}
		return nil
	})
}

func mergeYAML(base, over []byte) ([]byte, error) {
	var lower, upper map[string]any
	if err := cmp.Or(yamldoc.First(base, &lower), yamldoc.First(over, &upper)); err != nil {
		return nil, err
	}
	return yaml.Marshal(deepmerge.Maps(lower, upper))
}
