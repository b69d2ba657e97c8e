package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
)

// directory is the block of that name in a source.
type directory struct {
	Recurse          bool
	Include, Exclude string
}

// manifests are what a folder of plain manifests deploys.
type manifests struct {
	contents
	// faults have no stack yet.
	faults []Finding
}

// plain looks through a folder of plain manifests.
func (in *inspection) plain(s appset.Source, folder string) {
	a, place := in.argoCD, in.at(s.Field+".path")
	type block struct {
		Directory directory
		Plugin    *struct{}
	}
	var object struct {
		Spec struct {
			Source  block
			Sources []block
		}
	}
	_ = json.Unmarshal(in.Object, &object) // The renderer has checked these fields' types.
	own := object.Spec.Source
	for i, source := range in.generated.Sources {
		if source.Field == s.Field && i < len(object.Spec.Sources) {
			own = object.Spec.Sources[i]
		}
	}
	if own.Plugin != nil {
		in.incomplete = true
		in.report(RuleSource, NotChecked, place, "the folder %s is rendered by a plugin", s.Path)
		return
	}
	type folderKey struct {
		folder string
		directory
	}
	read, _ := cached(a.files, folderKey{folder, own.Directory}, func() (manifests, error) { return own.Directory.read(a.repo, folder), nil })
	for _, fault := range read.faults {
		in.incomplete = true
		in.report(fault.Rule, fault.Severity, fault.Place, "%s", fault.Message)
	}
	// A root that is kept in Git makes only what is checked anyway.
	read.makesMore = read.makesMore && folder != a.root
	in.absorb(read.contents, place)
}

func (d directory) read(repo *Repository, folder string) (m manifests) {
	include, exclude := glob(d.Include), glob(d.Exclude)
	_ = fs.WalkDir(repo.files, folder, func(name string, entry fs.DirEntry, err error) error {
		relative := strings.TrimPrefix(name, folder+"/")
		switch {
		case err != nil:
		case entry.IsDir() && name != folder && !d.Recurse:
			return fs.SkipDir
		case entry.IsDir(), exclude.MatchString(relative), d.Include != "" && !include.MatchString(relative):
		case path.Ext(name) == ".jsonnet":
			m.faults = append(m.faults, Finding{Rule: RuleSource, Severity: NotChecked, Place: repo.place(name, 0), Message: "Jsonnet is not evaluated"})
		case isManifest(name):
			err = m.readFile(repo, name)
		}
		if err != nil {
			m.faults = append(m.faults, Finding{Rule: RuleSource, Severity: Error, Place: repo.place(name, 0), Message: "cannot be read: " + yamlFault(err)})
		}
		return nil
	})
	return m
}

func (m *manifests) readFile(repo *Repository, name string) error {
	content, err := fs.ReadFile(repo.files, name)
	// Argo CD passes over a file that does not look like a manifest, and one that asks it to.
	if err != nil || !bytes.Contains(content, []byte("apiVersion")) || bytes.Contains(content, []byte("+argocd:skip-file-rendering")) {
		return err
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		var object map[string]any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		keepLast(&document)
		if err := document.Decode(&object); err != nil {
			return err
		}
		m.scanObject(object, repo.place(name, document.Line))
	}
}

// glob compiles one of Argo CD's patterns, in which * crosses folders and {a,b} is a choice.
func glob(pattern string) *regexp.Regexp {
	translate := strings.NewReplacer(`\*`, ".*", `\?`, ".", `\{`, "(", `\}`, ")", ",", "|")
	compiled, err := regexp.Compile("^(" + translate.Replace(regexp.QuoteMeta(pattern)) + ")$")
	if err != nil {
		return regexp.MustCompile("^$") // Argo CD matches nothing with a bad pattern.
	}
	return compiled
}
