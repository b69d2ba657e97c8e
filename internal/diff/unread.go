package diff

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/valuefiles"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// repoPrefix returns the folders that the Git repository has above what was given of it, with a slash at the end.
func (s *side) repoPrefix() string {
	top, errTop := filepath.Abs(s.fleet.RepoDir)
	given, errGiven := filepath.Abs(s.fleet.GivenDir)
	if inside, err := filepath.Rel(top, given); errTop == nil && errGiven == nil && err == nil && inside != "." {
		return filepath.ToSlash(inside) + "/"
	}
	return ""
}

// valueFiles returns those that apply to a unit, by their paths from the top of the Git repository.
func valueFiles(u *model.Unit) (names []string) {
	for _, s := range u.Sources {
		for _, file := range s.ValueFiles {
			if file.State == model.Found {
				names = append(names, file.Path)
			}
		}
	}
	return names
}

// read returns a file by its path from the top of the Git repository.
func (s *side) read(name string) ([]byte, error) {
	return fs.ReadFile(s.repo.FS, strings.TrimPrefix(name, s.repoPrefix()))
}

// values returns those of a file, or nil if it has none or does not parse.
func (s *side) values(name string) map[string]any {
	type valuesKey string
	values, _ := memo.Try(&s.repo.Cache, valuesKey(name), func() (values map[string]any, err error) {
		if content, err := s.read(name); err != nil || yamldoc.First(content, &values) != nil {
			return nil, err
		}
		return values, nil
	})
	return values
}

// files says what changes in the files of a unit whose objects are not all known: its values, and its folders.
func (c *comparison) files(before, after *model.Unit) (fields []Field) {
	then, now, prefix := valueFiles(before), valueFiles(after), c.now.repoPrefix()
	// It may read its values at a tag, or from a repository that did not change.
	if after.Inputs != "" && before.Inputs == after.Inputs && !after.Incomplete {
		return nil
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(then, now)))) {
		_, changed := slices.BinarySearch(c.changedFiles, strings.TrimPrefix(name, prefix))
		switch {
		case !slices.Contains(then, name):
			fields = append(fields, Field{File: name, Change: Added})
		case !slices.Contains(now, name):
			fields = append(fields, Field{File: name, Change: Removed})
		case changed:
			fields = append(fields, c.compareFile(name, helmValues)...)
		}
	}
	for _, name := range c.changedFiles {
		name = prefix + name
		inFolder := slices.ContainsFunc(after.Sources, func(s model.Source) bool {
			folder := path.Clean(s.Path)
			return s.Local && s.Path != "" && (folder == "." || strings.HasPrefix(name+"/", folder+"/") || strings.HasPrefix(folder, name+"/"))
		})
		if !inFolder || isProse(name) || slices.Contains(then, name) || slices.Contains(now, name) || c.hasObjectsOf(before, after, strings.TrimPrefix(name, prefix)) {
			continue
		}
		if s, ofChart := map[string]secrecy{"Chart.yaml": plain, "values.yaml": helmValues}[path.Base(name)]; ofChart {
			fields = append(fields, c.compareFile(name, s)...)
		} else {
			fields = append(fields, Field{File: name, Change: Changed})
		}
	}
	return fields
}

func (c *comparison) compareFile(name string, s secrecy) []Field {
	before, after := c.then.values(name), c.now.values(name)
	if before == nil && after == nil {
		return []Field{{File: name, Change: Changed}}
	}
	fields := compareValues(before, after, s)
	for i := range fields {
		fields[i].File = name
	}
	return fields
}

// hasObjectsOf reports whether a file was read down to objects of a unit on both sides, which then show what it changes.
func (c *comparison) hasObjectsOf(before, after *model.Unit, name string) bool {
	file := c.now.repo.Place(name, 0).File
	isFrom := func(o model.Object) bool { return o.Origin.File == file }
	return slices.ContainsFunc(before.Objects, isFrom) && slices.ContainsFunc(after.Objects, isFrom)
}

// unreadChanges returns the changed files whose effect may be unknown. A plugin or a Jsonnet file may read any file, and
// even a chart that was not fetched may make Applications that do.
func (c *comparison) unreadChanges(stack string) (names []string) {
	understood, prefix := map[string]bool{}, c.now.repoPrefix()
	coverage := c.now.coverage(stack)
	// Where only charts are missing, all that they would be given has been compared.
	onlyCharts := coverage.UnreadManifests == 0 && !coverage.NoRepository && !coverage.NoSecrets
	for _, cluster := range c.now.clusters {
		if stack == "" || stack == cluster.Stack {
			onlyCharts = onlyCharts && !slices.ContainsFunc(cluster.AllUnits(), func(u *model.Unit) bool { return u.Incomplete || u.Broken })
		}
	}
	for _, s := range []*side{c.then, c.now} {
		for scope := range s.fleet.AllGaps {
			if scope.Unit == nil || !onlyCharts {
				continue
			}
			for _, name := range valueFiles(scope.Unit) {
				understood[c.now.repo.Place(strings.TrimPrefix(name, prefix), 0).File] = true
			}
			for _, object := range scope.Unit.Objects {
				understood[object.Origin.File] = true
			}
		}
	}
	for _, name := range c.changedFiles {
		isSettings := c.now.stacks != nil && (strings.HasPrefix(path.Base(name), "Pulumi.") || onlyCharts && valuefiles.IsCatalogEntry(c.now.repo, path.Dir(name)))
		if isSettings || isProse(name) || understood[c.now.repo.Place(name, 0).File] {
			continue
		}
		if content, _ := fs.ReadFile(c.now.repo.FS, name); !source.IsRendered(content) { // It may be gone.
			names = append(names, prefix+name)
		}
	}
	return names
}

// isProse reports the files that are for people, or for the forge.
func isProse(name string) bool {
	return path.Ext(name) == ".md" || strings.HasPrefix(name, ".github/")
}
