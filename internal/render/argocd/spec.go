package argocd

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"reflect"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// spec has what decides an Application's objects.
type spec struct {
	Project    string
	SyncPolicy struct{ Automated struct{ AllowEmpty bool } }

	sources []*sourceSpec
	// several is set if they are written as spec.sources, even if there is one.
	several bool
}

// A sourceSpec is one source. Argo CD takes an empty block for none.
type sourceSpec struct {
	RepoURL, TargetRevision, Path, Chart, Ref string

	Helm      helmSpec
	Kustomize json.RawMessage
	Directory directory
	Plugin    *struct{}

	// field is where it is in the Application, and written is its JSON.
	field   string
	written json.RawMessage
}

func readSpec(manifest []byte) (*spec, error) {
	var object struct {
		Spec struct {
			spec
			Source         json.RawMessage
			Sources        []json.RawMessage
			SourceHydrator struct{ DrySource json.RawMessage }
		}
	}
	err := json.Unmarshal(manifest, &object)
	s := &object.Spec.spec
	add := func(field string, written json.RawMessage) {
		one := &sourceSpec{field: field, written: written}
		s.sources, err = append(s.sources, one), errors.Join(err, json.Unmarshal(written, one))
	}
	switch written := object.Spec; {
	case written.SourceHydrator.DrySource != nil:
		// What is synced is this, once the hydrator has pushed it to a branch.
		add("spec.sourceHydrator.drySource", written.SourceHydrator.DrySource)
	case len(written.Sources) > 0:
		s.several = true
		for i, one := range written.Sources {
			add(fmt.Sprintf("spec.sources[%d]", i), one)
		}
	case written.Source != nil:
		add("spec.source", written.Source)
	}
	return s, err
}

func (s *sourceSpec) hasHelm() bool      { return !reflect.ValueOf(s.Helm).IsZero() }
func (s *sourceSpec) hasKustomize() bool { return len(s.Kustomize) > len("null") }
func (s *sourceSpec) hasDirectory() bool { return s.Directory != directory{} }

// overridden returns a source with the changes that files in its folder ask for, as Argo CD Image Updater writes them.
func (s *sourceSpec) overridden(repo *source.Repository, folder, application string) (*sourceSpec, error) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + application + ".yaml"} {
		if name = path.Join(folder, name); repo.Find(name) != nil {
			continue
		}
		changed := &sourceSpec{field: s.field}
		patch, err := fs.ReadFile(repo.FS, name)
		if err == nil {
			patch, err = kubeyaml.YAMLToJSON(patch)
		}
		if err == nil {
			changed.written, err = jsonpatch.MergePatch(s.written, patch)
		}
		if err == nil {
			err = json.Unmarshal(changed.written, changed)
		}
		if err != nil {
			return s, fmt.Errorf("%s cannot be applied: %s", name, yamldoc.Fault(err))
		}
		changed.RepoURL, changed.TargetRevision, changed.Path, changed.Chart = s.RepoURL, s.TargetRevision, s.Path, s.Chart
		s = changed
	}
	return s, nil
}

// expand fills in the variables of Argo CD's build environment. It drops any other, as Argo CD does.
func (a *application) expand(s *sourceSpec, text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	// The work tree has no commit yet, and a real one would show as a change in every diff.
	revision := strings.Repeat("0", 40)
	if s.Chart != "" {
		revision = s.TargetRevision
	}
	variables := map[string]string{
		"$": "$", "ARGOCD_APP_NAME": a.instanceName(), "ARGOCD_APP_NAMESPACE": a.Namespace, "ARGOCD_APP_PROJECT_NAME": a.spec.Project,
		"ARGOCD_APP_REVISION": revision, "ARGOCD_APP_REVISION_SHORT": revision[:min(7, len(revision))], "ARGOCD_APP_REVISION_SHORT_8": revision[:min(8, len(revision))],
		"ARGOCD_APP_SOURCE_REPO_URL": s.RepoURL, "ARGOCD_APP_SOURCE_PATH": s.Path, "ARGOCD_APP_SOURCE_TARGET_REVISION": s.TargetRevision,
	}
	return os.Expand(text, func(name string) string { return variables[name] })
}

// instanceName has the Application's namespace in it, where that is not Argo CD's.
func (a *application) instanceName() string {
	if a.OwnNamespace == "" || a.OwnNamespace == a.engine.namespace {
		return a.Name
	}
	return a.OwnNamespace + "_" + a.Name
}
