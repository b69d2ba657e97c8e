package argocd

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	kubejson "k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// directory is the block of that name in a source.
type directory struct {
	Recurse          bool
	Include, Exclude string
}

// read returns what a folder of plain manifests deploys.
func (d directory) read(repo *source.Repository, folder string) manifests {
	type folderKey struct {
		folder string
		directory
	}
	return memo.Get(&repo.Cache, folderKey{folder, d}, func() (m manifests) {
		d.walk(repo, folder, &m, nil, func(name string) { m.add(readFile(repo, name)) })
		return m
	})
}

// walk visits the files that Argo CD would read, but for those in the subfolders that skip names. skip may be nil.
func (d directory) walk(repo *source.Repository, folder string, m *manifests, skip func(folder string) bool, visit func(name string)) {
	include, exclude := model.Glob(d.Include), model.Glob(d.Exclude)
	_ = fs.WalkDir(repo.FS, folder, func(name string, entry fs.DirEntry, err error) error {
		switch relative := strings.TrimPrefix(name, folder+"/"); {
		case err != nil:
			m.noteUnreadable(repo, name, err)
		case entry.IsDir() && name != folder && (!d.Recurse || skip != nil && skip(name)):
			return fs.SkipDir
		case entry.IsDir(), exclude(relative), d.Include != "" && !include(relative):
		case source.IsManifest(name), path.Ext(name) == ".jsonnet":
			visit(name)
		}
		return nil
	})
}

func (m *manifests) noteUnreadable(repo *source.Repository, name string, err error) {
	cause := model.Fails
	if errors.Is(err, source.ErrNotInClone) {
		cause = model.Offline
	}
	m.NoteUnread(model.ReadSource, cause, repo.Place(name, yamldoc.FaultLine(err)), "cannot be read: %s", yamldoc.FaultAtLine(err))
}

// readFile returns what one file of a folder deploys.
func readFile(repo *source.Repository, name string) manifests {
	type fileKey string
	return memo.Get(&repo.Cache, fileKey(name), func() (m manifests) {
		content, err := fs.ReadFile(repo.FS, name)
		switch {
		case errors.Is(err, fs.ErrNotExist), bytes.Contains(content, []byte("+argocd:skip-file-rendering")):
			// A link that leads nowhere is passed over too.
		case err != nil:
			m.noteUnreadable(repo, name, err)
		case path.Ext(name) == ".jsonnet":
			m.NoteUnread(model.ReadSource, model.Offline, repo.Place(name, 0), "Jsonnet is not evaluated")
		default:
			m.decodeFile(repo, name, content)
		}
		return m
	})
}

func (m *manifests) decodeFile(repo *source.Repository, name string, content []byte) {
	err := m.decodeObjects(repo, name, content)
	has := func(word string) bool { return bytes.Contains(content, []byte(word)) }
	if has("argoproj.io") || has("ApplicationSet") {
		m.readDefinitions(content, m.Objects, definition{place: repo.Place(name, 0), file: name})
	}
	m.isValues = errors.Is(err, errNoKind) && len(m.Objects) == 0 && !versionLine.Match(content)
	switch {
	case err == nil, m.incomplete():
		// A definition's own problem says it better.
	case len(m.Objects)+len(m.definitions) > 0, has("apiVersion:") && has("kind:") && has("metadata:"), path.Ext(name) == ".json" && !errors.Is(err, errNoKind):
		m.noteUnreadable(repo, name, err)
	case versionLine.Match(content):
		m.NoteUnread(model.ReadSource, model.Suspect, repo.Place(name, yamldoc.FaultLine(err)),
			"cannot be read, so Argo CD takes it for no manifest and passes over it: %s", yamldoc.FaultAtLine(err))
	}
}

var (
	documentStart = regexp.MustCompile(`(?m)^---[ \t]*(#.*)?\r?$`)
	blankLines    = regexp.MustCompile(`^([ \t]*(#.*)?\r?\n)*`)
	bareTemplate  = regexp.MustCompile(`(?m)^[^#"'\n]*[:-] +\{\{`)
	versionLine   = regexp.MustCompile(`(?m)^apiVersion:`)
	errNoKind     = errors.New("a document has no kind")
)

// decodeObjects reads YAML as Kubernetes does, for which a plain yes is true. It stops at the first fault.
func (m *manifests) decodeObjects(repo *source.Repository, name string, content []byte) error {
	before := 0
	for _, document := range documentStart.Split(string(content), -1) {
		line := before + 1 + strings.Count(blankLines.FindString(document), "\n")
		data, err := []byte(document), error(nil)
		if path.Ext(name) != ".json" {
			data, err = kubeyaml.YAMLToJSON(data)
		}
		if err != nil {
			// Once more, for the line that the fault has in the file.
			_, err = kubeyaml.YAMLToJSON([]byte(strings.Repeat("\n", before) + document))
			if at := bareTemplate.FindStringIndex(document); at != nil && yamldoc.FaultLine(err) == 0 {
				return fmt.Errorf("line %d: nothing fills in this template, as only a chart has any", before+1+strings.Count(document[:at[0]], "\n"))
			}
			return yamldoc.WithSlip(content, err)
		}
		var value any
		if err := kubejson.Unmarshal(data, &value); err != nil {
			return fmt.Errorf("line %d: it is not one JSON value", line)
		}
		object, _ := value.(map[string]any)
		if kind, _ := object["kind"].(string); kind == "" && value != nil {
			return fmt.Errorf("line %d: %w", line, errNoKind)
		}
		for _, item := range unlist(object) {
			m.AddObject(item, repo.Place(name, line))
		}
		before += strings.Count(document, "\n")
	}
	m.Objects = markHooks(m.Objects)
	return nil
}

// unlist returns the items of a List, or else the object.
func unlist(object map[string]any) (objects []map[string]any) {
	items, has := object["items"]
	list, isList := items.([]any)
	if !isList && object != nil && (!has || items != nil || object["spec"] != nil || object["status"] != nil) {
		return []map[string]any{object}
	}
	for _, item := range list {
		if item, ok := item.(map[string]any); ok {
			objects = append(objects, item)
		}
	}
	return objects
}

// hasOtherFiles reports whether a folder has more than notes and hidden files.
func hasOtherFiles(repo *source.Repository, folder string) bool {
	entries, _ := fs.ReadDir(repo.FS, folder) // Reading it has said why not.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && !slices.Contains([]string{".md", ".txt", ".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(entry.Name())) ||
			strings.HasPrefix(entry.Name(), "helmfile.")
	})
}
