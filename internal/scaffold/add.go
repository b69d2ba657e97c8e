package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
)

// An Addition is some add-ons for a repository that exists.
type Addition struct {
	Catalog *catalog.Catalog
	// Addons are from Choose.
	Addons []catalog.Addon
	// Repo is what the stacks name as gitops.repos.addons. Only Basepath and Path are read.
	Repo bridge.Repo
	// Engine is the stacks'. It counts only where the repository has no add-on that tells.
	Engine string
}

// Add writes the add-ons' files into the repository at dir, or at its basepath, and returns the folder that the
// report's paths start from. Like Write, it leaves every existing file as it is.
func Add(ctx context.Context, dir string, a Addition) (Report, string, error) {
	repo := a.Repo.WithDefaults(bridge.AddonsRepo)
	sets := path.Clean(repo.Path)
	dir, err := findTree(dir, repo)
	if err != nil {
		return Report{}, "", err
	}
	engine := cmp.Or(engineOf(dir, sets), a.Engine, ArgoCD)
	files := tree{}
	for _, addon := range a.Addons {
		if err := files.addAddon(a.Catalog, addon, engine, sets); err != nil {
			return Report{}, "", fmt.Errorf("add-on %s: %w", addon.Name, err)
		}
	}
	if len(files) == 0 {
		return Report{}, "", fmt.Errorf("add-on %s: has neither chart.yaml nor resources/Chart.yaml, so there is nothing to write; say there how it is installed", a.Addons[0].Name)
	}
	report, err := files.write(ctx, dir)
	report.Engine, report.Next = engine, []string{}
	for _, addon := range a.Addons {
		if !installable(addon) {
			report.Next = append(report.Next, "install "+addon.Name+" yourself: it has neither chart.yaml nor resources/Chart.yaml")
		}
	}
	report.Next = append(report.Next, otherInstallers(dir, sets, a.Addons, files)...)
	if _, absent := os.Stat(filepath.Join(dir, sets, "projects.yaml")); absent != nil && engine == ArgoCD && len(report.Created) > 0 {
		report.Next = append(report.Next, "the Applications are in the AppProject platform; if Argo CD has none, make it, or change project in the new files")
	}
	return report, dir, err
}

// otherInstallers warns of the repository's own files that seem to install one of the add-ons already, as those of
// the Terraform bridge's template do. Two Applications would then fight over its objects.
func otherInstallers(dir, sets string, addons []catalog.Addon, ours tree) (steps []string) {
	repo := os.DirFS(dir)
	// This is only advice, and check reports what cannot be read.
	_ = fs.WalkDir(repo, sets, func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.Type().IsRegular() || ours[name] != nil || !slices.Contains([]string{".yaml", ".yml"}, path.Ext(name)) {
			return nil
		}
		content, _ := fs.ReadFile(repo, name)
		labels := enableLabel.FindAllString(string(content), -1)
		for _, addon := range addons {
			// A set with no chart only goes with the add-on, as a secret store does.
			if slices.Contains(labels, addon.Label()) && bytes.Contains(content, []byte("chart:")) {
				steps = append(steps, fmt.Sprintf("%s names %s and a chart too; if it installs %s, keep only one of the two", name, addon.Label(), addon.Name))
			}
		}
		return nil
	})
	return steps
}

var enableLabel = regexp.MustCompile(`\benable_\w+`)

// findTree returns the folder that the basepath stands for, where dir is a checkout or a project's folder in one.
func findTree(dir string, repo bridge.Repo) (string, error) {
	candidates := []string{filepath.Join(dir, repo.Basepath), dir}
	if absolute, err := filepath.Abs(dir); err == nil {
		if top, ok := origin.WorkTree(absolute); ok {
			candidates = append(candidates, filepath.Join(top, repo.Basepath))
		}
	}
	i := slices.IndexFunc(candidates, func(candidate string) bool {
		info, err := os.Stat(filepath.Join(candidate, repo.Path))
		return err == nil && info.IsDir()
	})
	if i < 0 {
		return "", fmt.Errorf("%s has no folder %s, which the engine syncs; name a checkout of the GitOps repository with --repo, or write one with `gitops-bridge init`",
			dir, strings.TrimSuffix(repo.Basepath+repo.Path, "/"))
	}
	return candidates[i], nil
}
