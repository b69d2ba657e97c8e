package check

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// A set is an ApplicationSet, with its text.
type set struct {
	*appset.Set
	place Place
	text  string
}

// synced is what a root syncs.
type synced struct {
	layout
	sets     []*set
	findings []Finding
	// unread is the text of the manifests that may make Applications, but that are not rendered.
	unread []string
}

var plainApplication = regexp.MustCompile(`(?m)^kind: *["']?Application["']?\s*$`)

// load reads the ApplicationSets that the root syncs.
func (l layout) load() *synced {
	s := &synced{layout: l}
	folder, err := fs.Sub(l.repo.files, l.root)
	var sets []*appset.Set
	var problems []appset.Problem
	if err == nil {
		sets, problems, err = appset.Load(subfolder{folder})
	}
	if err != nil {
		s.findings = append(s.findings, Finding{Rule: RuleManifest, Severity: Error, Place: l.repo.place(l.root, 0), Message: err.Error()})
		return s
	}
	texts := l.manifests(folder)
	for _, p := range problems {
		if !l.excludes(p.Position.File) {
			s.findings = append(s.findings, s.problem(p))
			s.unread = append(s.unread, texts[p.Position.File])
		}
	}
	sets = slices.DeleteFunc(sets, func(one *appset.Set) bool { return l.excludes(one.Position.File) })
	first := map[string]*set{}
	for i, one := range sets {
		lines := strings.SplitAfter(texts[one.Position.File], "\n")
		if i+1 < len(sets) && sets[i+1].Position.File == one.Position.File {
			lines = lines[:min(len(lines), max(sets[i+1].Position.Line, one.Position.Line+1)-1)]
		}
		loaded := &set{one, s.at(one.Position), strings.Join(lines[min(len(lines), max(one.Position.Line-1, 0)):], "")}
		s.sets = append(s.sets, loaded)
		// A set with no namespace gets Argo CD's, which is the one that the others nearly always name.
		if other := first[one.Name]; other != nil && (other.Namespace == one.Namespace || other.Namespace == "" || one.Namespace == "") {
			s.findings = append(s.findings, Finding{Rule: RuleDuplicateName, Severity: Error, Place: loaded.place, Message: fmt.Sprintf(
				"ApplicationSet %s is also at %s, and Argo CD keeps only one of them; rename one", one.Name, other.place.Where())})
		}
		first[one.Name] = loaded
	}
	for name, text := range texts {
		if at := plainApplication.FindStringIndex(text); at != nil && strings.Contains(text, "argoproj.io/") {
			s.unread = append(s.unread, text)
			s.findings = append(s.findings, Finding{Rule: RuleManifest, Severity: NotChecked,
				Place:   s.at(appset.Position{File: name, Line: 1 + strings.Count(text[:at[0]], "\n")}),
				Message: "a plain Application, which reads nothing from the bridge; only ApplicationSets are checked"})
		}
	}
	if len(s.sets) == 0 && len(s.findings) == 0 {
		s.findings = append(s.findings, Finding{Rule: RuleRoot, Severity: Error, Place: l.repo.place(l.root, 0),
			Message: "there is no ApplicationSet here; check the folder's name, or the command that made the input"})
	}
	return s
}

// excludes applies the root's exclude/*. In a bare folder, the root's own may be any folder.
func (l layout) excludes(name string) bool {
	return strings.HasPrefix(name, "exclude/") || l.bare && strings.Contains(name, "/exclude/")
}

// manifests returns the text of the files that have something of Argo CD's. The renderer reports those that cannot be read.
func (l layout) manifests(folder fs.FS) map[string]string {
	texts := map[string]string{}
	_ = fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, _ error) error {
		if isManifest(name) && !l.excludes(name) {
			if content, _ := fs.ReadFile(folder, name); strings.Contains(string(content), "argoproj.io") {
				texts[name] = string(content)
			}
		}
		return nil
	})
	return texts
}

func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name))
}

func (s *synced) at(position appset.Position) Place {
	return s.repo.place(path.Join(s.root, position.File), position.Line)
}

func (s *synced) problem(p appset.Problem) Finding {
	severity := map[appset.Kind]Severity{appset.Failed: Error, appset.Warning: Warning, appset.NotChecked: NotChecked}[p.Kind]
	message := redact.Text(p.Message)
	if p.Set != "" {
		message = "ApplicationSet " + p.Set + ": " + message
	}
	return Finding{Rule: RuleManifest, Severity: severity, Place: s.at(p.Position), Message: message}
}
