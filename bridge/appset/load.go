package appset

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/checkout"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// Load finds the ApplicationSets in a repository's YAML and JSON files, in the order of their paths. It follows no
// symbolic link out of fsys. The error is for a repository that cannot be listed; a set that cannot be read is a
// problem, and is left out.
func Load(fsys fs.FS) ([]*Set, []Problem, error) {
	tree, err := checkout.List(fsys)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the repository: %w", err)
	}
	var l loader
	for _, l.file = range tree.Unreadable {
		l.report(NotChecked, 1, "", "the folder cannot be read")
	}
	for _, l.file = range tree.Files {
		l.fromTree(tree)
	}
	return l.sets, l.problems, nil
}

// Read is [Load] for one stream of YAML documents or JSON values, whose positions carry the given name.
func Read(name string, r io.Reader) ([]*Set, []Problem, error) {
	content, err := checkout.ReadAll(r)
	if err != nil {
		return nil, nil, fmt.Errorf("reading %s: %w", name, err)
	}
	l := loader{file: name}
	l.content(content, false)
	return l.sets, l.problems, nil
}

type loader struct {
	file         string
	sets         []*Set
	applications []*Application
	problems     []Problem
}

func (l *loader) report(kind Kind, line int, set, message string) {
	l.problems = append(l.problems, Problem{Kind: kind, Position: Position{l.file, line}, Set: set, Message: message})
}

func (l *loader) reportFaults(kind Kind, set string, faults []manifest.Fault) {
	for _, fault := range faults {
		l.report(kind, fault.Line, set, fault.Message)
	}
}

func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

func isJsonnet(name string) bool {
	return path.Ext(name) == ".jsonnet" || path.Ext(name) == ".libsonnet"
}

func (l *loader) fromTree(tree *checkout.Tree) {
	wanted := isManifest(l.file) || isJsonnet(l.file)
	target, err := tree.Target(l.file)
	switch {
	case errors.Is(err, checkout.ErrOutside) && path.Ext(l.file) == "":
		// It may be a folder.
	case !wanted, err == nil && target != l.file && isManifest(target):
		// A linked manifest is loaded under its own name.
		return
	}
	content, err := tree.Read(l.file)
	if err != nil {
		l.report(NotChecked, 1, "", err.Error())
		return
	}
	l.content(content, inChart(tree, l.file))
}

func inChart(tree *checkout.Tree, name string) bool {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if path.Base(folder) == "templates" && tree.Has(path.Join(path.Dir(folder), "Chart.yaml")) {
			return true
		}
	}
	return false
}

var (
	setKind = regexp.MustCompile(`(?m)^[^#\n]*\bkind["']?\s*:\s*["']?ApplicationSet(List)?\b`)
	// topLevelSetKind leaves out a kind that only refers to a set, as a Kustomize target or an owner does.
	topLevelSetKind = regexp.MustCompile(`(?m)^["']?kind["']?\s*:\s*["']?ApplicationSet\b|\bgenerators["']?\s*:`)
	// foreignTemplate finds Helm's and Jinja's own syntax.
	foreignTemplate = regexp.MustCompile(`\{\{[^}]*(\.Values|\.Release|\.Chart|\binclude )|\{%`)
)

const stdinAdvice = "; generate its manifests and give them on standard input"

// mayHoldSet spares most of a repository the parser, but not a set whose kind is mistyped.
func mayHoldSet(text string) bool {
	return strings.Contains(text, "ApplicationSet") || strings.Contains(text, apiVersion) && strings.Contains(text, "generators")
}

func (l *loader) content(content []byte, inChart bool) {
	text := manifest.Text(content)
	if !mayHoldSet(text) || strings.Contains(text, "+argocd:skip-file-rendering") {
		return
	}
	for _, document := range manifest.Split(text) {
		if !mayHoldSet(document.Text) {
			continue
		}
		line := 0
		if at := setKind.FindStringIndex(document.Text); at != nil && topLevelSetKind.MatchString(document.Text) {
			line = document.Line + strings.Count(document.Text[:at[0]], "\n")
		}
		switch {
		case isJsonnet(l.file):
			l.report(NotChecked, max(line, 1), "", "Jsonnet is not evaluated"+stdinAdvice)
		case inChart && strings.Contains(text, "{{"):
			if line > 0 {
				l.report(NotChecked, line, "", "this ApplicationSet is in a Helm chart"+stdinAdvice)
			}
		default:
			l.document(document, line)
		}
	}
}

// document loads one document. kindLine is where it looks like an ApplicationSet, or 0.
func (l *loader) document(document manifest.Document, kindLine int) {
	value, at, fault := document.Parse()
	switch {
	case fault == nil:
		eachObject(value, at, l.object)
	case kindLine == 0:
		// Broken YAML of another kind is no business of ours.
	case foreignTemplate.MatchString(document.Text):
		l.report(NotChecked, kindLine, "", "this ApplicationSet is a template for another tool"+stdinAdvice)
	default:
		l.report(Failed, fault.Line, "", fault.Message)
	}
}

func (l *loader) object(object map[string]any, at manifest.Location) {
	kind, _ := object["kind"].(string)
	spec, _ := object["spec"].(map[string]any)
	switch {
	case kind == "ApplicationSet":
		l.set(object, at)
	case object["apiVersion"] == apiVersion && spec["generators"] != nil:
		l.report(Failed, at.Key("kind").Line(), "", fmt.Sprintf("an object with generators needs kind: ApplicationSet, and this has %+.100q", kind))
	}
}

// eachObject visits a document's object, or those of a JSON array or a Kubernetes List.
func eachObject(value any, at manifest.Location, visit func(map[string]any, manifest.Location)) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			eachObject(item, at.Index(i), visit)
		}
	case map[string]any:
		if kind, _ := value["kind"].(string); strings.HasSuffix(kind, "List") {
			eachObject(value["items"], at.Key("items"), visit)
		} else {
			visit(value, at)
		}
	}
}
