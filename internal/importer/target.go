package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/atomicfile"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/project"
)

// CurrentVersion is the Kubernetes version of a cluster whose source names none that EKS runs.
const CurrentVersion = "1.36"

const (
	newProjectName = "gitops-bridge"
	// The version is there for the stacks that `init` adds.
	newProject = project.Modeline + "name: " + newProjectName + `
description: EKS clusters, and the bridge to their GitOps repository
runtime: go
config:
  # Settings for every stack. A stack's own file is laid over them.
  defaults:
    value:
      cluster:
        version: "` + CurrentVersion + `"
`
)

// Target is the stack to write.
type Target struct {
	// Dir is the project's folder, which need not exist.
	Dir   string
	Stack string
	// Environment is the stack's entry under the project's environments. The default is the one of its name, or none.
	Environment string
}

// OnlyHub returns the project's stack that is a hub, if it has exactly one.
func (t Target) OnlyHub() string {
	p, _ := project.Open(t.Dir) // Without a project there are no stacks.
	var hubs []string
	for name := range p.StackFiles {
		if stack, err := p.Load(name); err == nil && stack.Spec.GitOps.Mode == "hub" {
			hubs = append(hubs, name)
		}
	}
	if len(hubs) != 1 {
		return ""
	}
	return hubs[0]
}

// destination is a Target, resolved against what its folder holds.
type destination struct {
	Target
	projectName, projectFile, stackFile string
	// project is nil while the folder has none.
	project *project.Project
}

func (d *destination) isNew() bool { return d.project == nil }

func (t Target) resolve() (*destination, error) {
	t.Stack = project.ShortName(t.Stack)
	if _, err := tokens.ParseStackName(t.Stack); err != nil {
		return nil, fmt.Errorf("--stack %q: %w", t.Stack, err)
	}
	d := &destination{Target: t, projectName: newProjectName, projectFile: filepath.Join(t.Dir, "Pulumi.yaml")}
	folder := t.Dir
	if exists(d.projectFile) || exists(filepath.Join(t.Dir, "Pulumi.yml")) || exists(filepath.Join(t.Dir, "Pulumi.json")) {
		var err error
		// The folder for its stacks need not be there yet.
		if d.project, err = project.Open(t.Dir); err != nil && (d.project.File == "" || !errors.Is(err, fs.ErrNotExist)) {
			return nil, err
		}
		found, err := workspace.LoadProject(d.project.File)
		if err != nil {
			return nil, err
		}
		d.projectFile, d.projectName, folder = d.project.File, string(found.Name), filepath.Join(t.Dir, found.StackConfigDir)
	}
	d.stackFile = filepath.Join(folder, "Pulumi."+t.Stack+filepath.Ext(d.projectFile))
	if exists(d.stackFile) {
		return nil, fmt.Errorf("%s exists, and import overwrites nothing; choose another --stack, or move that file", d.stackFile)
	}
	return d, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// load reads a stack file as part of the project, from elsewhere, so that the project never holds one that is refused.
func (d *destination) load(stackText []byte) (*project.Stack, error) {
	scratch, err := os.MkdirTemp("", "gitops-bridge-import-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // The result does not depend on it.
	p := d.project
	if d.isNew() {
		if err := os.WriteFile(filepath.Join(scratch, "Pulumi.yaml"), []byte(newProject), 0o600); err != nil {
			return nil, err
		}
		if p, err = project.Open(scratch); err != nil {
			return nil, err
		}
	}
	p.StackFiles[d.Stack] = filepath.Join(scratch, filepath.Base(d.stackFile))
	if err := os.WriteFile(p.StackFiles[d.Stack], stackText, 0o600); err != nil {
		return nil, err
	}
	return p.Load(d.Stack)
}

// write creates the stack's file, and the project's if it is new: both whole, or neither. The stack's comes last, so
// that an import that was killed can be run again.
func (d *destination) write(stackText []byte) error {
	if !d.isNew() {
		return atomicfile.Create(d.stackFile, stackText, 0o644)
	}
	if err := atomicfile.Create(d.projectFile, []byte(newProject), 0o644); err != nil {
		return err
	}
	if err := atomicfile.Create(d.stackFile, stackText, 0o644); err != nil {
		return errors.Join(err, os.Remove(d.projectFile))
	}
	return nil
}
