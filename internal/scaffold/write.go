package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/atomicfile"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/scaffold/parts"
)

// Options say what to write. The zero value gives the built-in add-ons, and settings that name no repository.
type Options struct {
	// Repo is where the folder will be pushed, with the folder's place in it as Basepath. Path is not read.
	Repo bridge.Repo
	// Catalog has the add-ons. Nil means the built-in ones.
	Catalog *catalog.Catalog
	// Engine is ArgoCD or Flux. Empty means the one that the folder has files for, or else ArgoCD.
	Engine string
	// With names the parts to add.
	With []string
	// Addons names the only add-ons to write, and to turn on in a new project. Later runs keep to them too.
	Addons []string
}

// A Report says what became of each file, by its slash-separated path in the repository.
type Report struct {
	// Engine is the one that the files are for.
	Engine string `json:"engine"`
	// Created were missing, and are now written.
	Created []string `json:"created"`
	// Unchanged were there already, as they would be written.
	Unchanged []string `json:"unchanged"`
	// Differing were there already with other content, which is kept.
	Differing []Difference `json:"differing"`
	// Next is what is left for the user to do in the repository's folder.
	Next []string `json:"next"`
	// Parts are those asked for and those that they need, each with what the user must add for it.
	Parts []parts.Part `json:"parts,omitempty"`
}

// A Difference is a file that is not as it would be written.
type Difference struct {
	Path string `json:"path"`
	// Line is the first line that differs, counted from 1.
	Line int `json:"line"`
	// Generated is what that line would be. The user's own is not shown, since it could hold a credential.
	Generated string `json:"generated"`
}

// Write is WriteContext that cannot be interrupted.
func Write(dir string, opts Options) (Report, error) {
	return WriteContext(context.Background(), dir, opts)
}

// WriteContext adds to dir whatever it lacks of a platform repository, and leaves every existing file as it is. When
// something is in the way of a file, it writes nothing. However it ends, each file is whole or absent.
func WriteContext(ctx context.Context, dir string, opts Options) (Report, error) {
	repo, from := opts.Repo.WithDefaults(bridge.AddonsRepo), cmp.Or(opts.Catalog, catalog.Builtin())
	if repo.URL != "" {
		var problems bridge.Problems
		if problems.Nest("repository", repo.Validate()); len(problems) > 0 {
			return Report{}, problems
		}
	}
	engine, err := engineFor(dir, opts.Engine)
	if err != nil {
		return Report{}, err
	}
	selected, err := parts.Select(opts.With, engine)
	if err != nil {
		return Report{}, err
	}
	build, _ := debug.ReadBuildInfo()
	data := templateData{
		Module: modulePath, Engine: engine, Repo: repo, Requirements: requirements(build), SelfHealPatch: selfHealPatch,
	}
	waiting, err := data.chooseAddons(dir, from, opts.Addons, selected)
	if err != nil {
		return Report{}, err
	}
	files, err := generate(from, data)
	if err != nil {
		return Report{}, err
	}
	for _, part := range selected {
		if err := part.AddTo(files, parts.Repository{Engine: engine, Repo: repo, Module: modulePath, SelfHealPatch: selfHealPatch}); err != nil {
			return Report{}, err
		}
	}
	if data.Chosen {
		files.dropOtherValues(data.Only)
	}
	files.addModelines()
	if hasOtherRenovateFile(dir) {
		delete(files, renovateFile)
	}
	report, err := files.write(ctx, dir)
	if err != nil {
		return Report{}, err
	}
	report.Engine, report.Next, report.Parts = engine, nextSteps(report.Created, repo), selected
	if slices.Contains(report.Created, "Pulumi.yaml") {
		report.Next = append(report.Next, waiting...)
	}
	return report, nil
}

// addModelines gives an editor the schema of the project's file and of each stack's.
func (t tree) addModelines() {
	for name, content := range t {
		if isSettings, _ := path.Match("Pulumi*.yaml", name); isSettings {
			t[name] = append([]byte(project.Modeline), content...)
		}
	}
}

// hasOtherRenovateFile reports a configuration under another of Renovate's names, which ours would take the place of.
func hasOtherRenovateFile(dir string) bool {
	return slices.ContainsFunc([]string{"renovate.json?", ".renovaterc*", ".github/renovate.json*", ".gitlab/renovate.json*"}, func(pattern string) bool {
		found, _ := fs.Glob(os.DirFS(dir), pattern) // The patterns are well formed.
		return len(found) > 0
	})
}

// write creates the files that dir lacks.
func (t tree) write(ctx context.Context, dir string) (Report, error) {
	report, err := compare(dir, t)
	if err != nil {
		return Report{}, err
	}
	for _, name := range report.Created {
		if err := ctx.Err(); err != nil {
			return Report{}, err
		}
		if err := atomicfile.Create(filepath.Join(dir, filepath.FromSlash(name)), t[name], 0o644); err != nil {
			return Report{}, fmt.Errorf("%w; once that is put right, run again for the remaining files", err)
		}
	}
	return report, nil
}

func nextSteps(created []string, repo bridge.Repo) []string {
	steps := []string{}
	if slices.Contains(created, "Pulumi.yaml") {
		steps = append(steps, "in that folder, try `gitops-bridge plan --stack dev` and `gitops-bridge sandbox up`; they need no account")
		if repo.URL == "" {
			steps = append(steps, "found no Git remote that a cluster could fetch; set gitops.repos in Pulumi.yaml, where a comment shows how")
		}
	}
	if slices.Contains(created, "go.mod") {
		steps = append(steps, "before `pulumi up`, run `go mod tidy`; if that cannot download the bridge, first run "+
			"`go mod edit -replace "+modulePath+"=PATH` with the path of a checkout")
	}
	if slices.Contains(created, workflowFile) && repo.Basepath != "" {
		steps = append(steps, "move "+workflowFile+" to that path under the Git repository's root, where GitHub looks for it")
	}
	if slices.Contains(created, renovateFile) && repo.Basepath != "" {
		steps = append(steps, "to have Renovate update the charts, move "+renovateFile+" to the Git repository's root, or add its customManagers to the one there")
	}
	return steps
}

func compare(dir string, files tree) (Report, error) {
	report := Report{Created: []string{}, Unchanged: []string{}, Differing: []Difference{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := filepath.Join(dir, filepath.FromSlash(name))
		existing, err := os.ReadFile(file)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
			if obstacle := obstacleTo(file); obstacle != "" {
				return report, fmt.Errorf("%s is in the way of %s; move it, or choose another folder", obstacle, name)
			}
			report.Created = append(report.Created, name)
		case errors.Is(err, syscall.EISDIR):
			return report, fmt.Errorf("%s is a folder, where a file belongs; move it, or choose another folder", file)
		case err != nil:
			return report, err
		default:
			want := files[name]
			// The editor's line is the user's to leave out.
			if !bytes.HasPrefix(existing, []byte(strings.TrimSpace(project.Modeline))) {
				want = bytes.TrimPrefix(want, []byte(project.Modeline))
			}
			if line, generated := firstDifference(existing, want); line > 0 {
				report.Differing = append(report.Differing, Difference{Path: name, Line: line, Generated: generated})
			} else {
				report.Unchanged = append(report.Unchanged, name)
			}
		}
	}
	return report, nil
}

// obstacleTo returns what keeps a missing file from being made, if anything: a file where a folder belongs, or a
// link to nowhere.
func obstacleTo(file string) string {
	nearest := nearestExisting(file)
	if info, err := os.Stat(nearest); err != nil || !info.IsDir() {
		return nearest
	}
	return ""
}

func nearestExisting(path string) string {
	for path != filepath.Dir(path) {
		if _, err := os.Lstat(path); err == nil {
			break
		}
		path = filepath.Dir(path)
	}
	return path
}

// firstDifference returns 0 for equal texts. Line endings do not count, since Git changes them on some machines.
func firstDifference(existing, generated []byte) (line int, generatedLine string) {
	have := bytes.Split(bytes.ReplaceAll(existing, []byte("\r\n"), []byte("\n")), []byte("\n"))
	want := bytes.Split(bytes.ReplaceAll(generated, []byte("\r\n"), []byte("\n")), []byte("\n"))
	for i, text := range want {
		if i == len(have) || !bytes.Equal(have[i], text) {
			return i + 1, string(text)
		}
	}
	if len(have) > len(want) {
		return len(want) + 1, ""
	}
	return 0, ""
}
