package check

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/check/overlay"
)

// A reading is the value files that a fleet reads, or would with every add-on on. An engine passes over an absent
// one, so an override in the wrong folder does nothing and says nothing.
type reading struct {
	choices
	asked    map[string]bool
	patterns []*regexp.Regexp
	sets     map[*synced]bool
	tops     map[top]bool
	// unsure is set if something that was not rendered may read any file.
	unsure bool
	flux   bool
}

// A top is a basepath, and how much of it is above the Repository.
type top struct{ under, basepath string }

func newReading(f *Fleet) *reading {
	return &reading{choices: choices{f, map[string]string{}}, asked: map[string]bool{}, sets: map[*synced]bool{}, tops: map[top]bool{}}
}

func (r *reading) note(l layout, basepath string, deployments []*deployment) {
	if r.unsure = r.unsure || l.bare; l.repo.streamName == "" {
		r.tops[top{l.under, basepath}] = true
	}
	for _, d := range deployments {
		r.unsure = r.unsure || d.makesMore
		for _, source := range d.Sources {
			for _, file := range source.ValueFiles {
				r.asked[file.Path] = true
			}
		}
	}
}

func (r *reading) noteSets(root *synced) {
	if r.sets[root] {
		return
	}
	r.sets[root] = true
	for _, s := range root.sets {
		r.patterns = append(r.patterns, r.inText(s.text)...)
	}
	for _, text := range root.unread {
		r.patterns = append(r.patterns, r.inText(text)...)
	}
}

func (r *reading) unread(repo *Repository) (findings []Finding) {
	if r.unsure {
		return nil // Whatever it was is reported as not checked.
	}
	for top := range r.tops {
		for _, local := range valueFiles(repo, path.Clean(strings.TrimPrefix(top.basepath, top.under)), r.flux) {
			name := top.under + local
			if r.asked[name] || slices.ContainsFunc(r.patterns, func(p *regexp.Regexp) bool { return p.MatchString(name) }) {
				continue
			}
			findings = append(findings, Finding{Rule: RuleUnreadValues, Severity: Warning, Place: repo.place(local, 1),
				Message: "nothing reads this value file, so it has no effect; " + nearest(name, r.asked)})
		}
	}
	return findings
}

var valuesName = regexp.MustCompile(`(^|[-_.])values([-_.].*)?\.ya?ml$`)

// valueFiles lists the files under folder that look like values, but not those of a chart or an overlay.
// Under Flux, each layer of an add-on's values is an overlay.
func valueFiles(repo *Repository, folder string, flux bool) (names []string) {
	_ = fs.WalkDir(repo.files, folder, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			_, notChart := fs.Stat(repo.files, path.Join(name, "Chart.yaml"))
			ignored := strings.HasPrefix(entry.Name(), ".") || slices.Contains([]string{"node_modules", "vendor", "testdata"}, entry.Name())
			isLayer := flux && path.Base(path.Dir(name)) == "addons" && !repo.hasFolder(path.Join(path.Dir(name), "catalog"))
			if name != folder && (notChart == nil || ignored || !isLayer && overlay.Has(repo.files, name)) {
				return fs.SkipDir
			}
		case valuesName.MatchString(entry.Name()), isManifest(name) && path.Base(path.Dir(path.Dir(name))) == "addons" && !flux && !isObject(repo, name):
			names = append(names, name)
		}
		return nil //nolint:nilerr // A folder that cannot be listed has no file to report.
	})
	return names
}

func isObject(repo *Repository, name string) bool {
	content, _ := fs.ReadFile(repo.files, name) // What cannot be read is not reported as values.
	return len(content) == 0 || strings.Contains(string(content), "apiVersion")
}

// nearest suggests the path that was most likely meant.
func nearest(name string, asked map[string]bool) string {
	best, bestDistance := "", len(name)
	for candidate := range asked {
		// What is left once their common start and end are gone is the slip.
		a, b := strings.Split(name, "/"), strings.Split(candidate, "/")
		for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
			a, b = a[1:], b[1:]
		}
		for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
			a, b = a[:len(a)-1], b[:len(b)-1]
		}
		if len(a) > 1 || len(b) > 1 {
			continue
		}
		distance := 1 // A folder too many or too few.
		if len(a) == 1 && len(b) == 1 {
			if distance = levenshtein.Distance(a[0], b[0], nil); distance > len(a[0])/3+1 && !isManifest(a[0]) {
				continue
			}
		}
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return "move it to a folder that `gitops-bridge explain` shows, or remove it"
	}
	return "did you mean " + best + "?"
}
