// Package project reads a Pulumi project's files as the engine would, without the engine.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/catalog"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/spelling"
)

// Modeline gives an editor the settings' schema, as the first line of a project's or a stack's file. Settings only
// grow, so the newest schema suits every release.
const Modeline = "# yaml-language-server: $schema=https://raw.githubusercontent.com/gitopsbridge/pulumi-gitops-bridge/main/docs/settings.schema.json\n"

// Stack is one stack of a project, with valid settings.
type Stack struct {
	// Project has the other stacks.
	Project *Project `json:"-"`
	// Config is what the program would be given, with placeholders for encrypted values.
	Config stackconfig.Config
	Spec   platform.Spec
	// Catalog has the built-in add-ons, and those of Spec.Catalogs.
	Catalog *catalog.Catalog
	// Settings is Spec as plain values, with credentials hidden.
	Settings map[string]any
	// Origins gives the layer of each value in Settings, by its path.
	Origins map[string]string
	// Variables has the value of each ${stack.…}, and Templates the settings that use one, by path, as they are written.
	Variables map[string]string
	Templates map[string]any
	// AccountAssumed is set if no setting gives the account, so that the one in Variables is made up.
	AccountAssumed bool
	// Placeholders stand in Spec for what a YAML program takes from other resources.
	Placeholders []string
	// Warnings are what a running program could not find.
	Warnings []Warning
	// NotChecked says what the files refer to but do not hold.
	NotChecked []string
	// HasOwnCode is set if the project's program may declare more than the built-in one, which is all that runs offline.
	HasOwnCode bool
	// IgnoresConfig is set for a YAML program whose Platform takes its properties alone.
	IgnoresConfig bool

	// fromProperties has the top-level keys that are properties of a YAML program's Platform. It is nil for any other program.
	fromProperties map[string]bool
}

// UsesPlugin reports whether Config was made from the properties of a YAML program's Platform.
func (s *Stack) UsesPlugin() bool { return s.fromProperties != nil }

// placeholderAccount is the account of a stack whose settings do not tell it.
const placeholderAccount = "123456789012"

// Account returns the AWS account that the stack is taken to be in.
func (s *Stack) Account() (account string) {
	if deployers := s.Spec.Cluster.Deployers; len(deployers) > 0 {
		if parts := strings.Split(deployers[0], ":"); len(parts) > 4 {
			account = parts[4]
		}
	}
	return cmp.Or(s.Spec.AccountID, account, placeholderAccount)
}

// ShortName returns the name of a stack that may be written as org/project/stack.
func ShortName(stack string) string { return stack[strings.LastIndex(stack, "/")+1:] }

// HubName returns the stack that a spoke names as its hub: by its short name if it is of this project.
func (s *Stack) HubName() string {
	named := s.Spec.GitOps.Hub.Stack
	if parts := strings.Split(named, "/"); len(parts) == 3 && parts[1] != s.Config.Project {
		return named
	}
	return ShortName(named)
}

// A Project is a Pulumi project whose own file has been read. Several goroutines may use it.
type Project struct {
	// File is the path of the project's file, and StackFiles has that of each stack's by the stack's name.
	File       string
	StackFiles map[string]string
	// Ignored has, by the stack's name, the files that Pulumi passes over because of their endings.
	Ignored map[string]Warning
	// CatalogsFrom is where the paths under catalogs start: the project's folder, unless this is a copy of its files.
	CatalogsFrom string

	catalogs   memo.Cache
	dir        string
	parsed     *workspace.Project
	text       *yaml.Node
	hasOwnCode func() bool
	program    func() (*yamlProgram, error)
}

// FileIn returns the path of the project's file in dir, or "" if it has none.
func FileIn(dir string) string {
	for _, name := range []string{"Pulumi.yaml", "Pulumi.yml"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// Open reads the project's file in dir, and lists its stacks. With an error, the Project has what was found until then.
func Open(dir string) (*Project, error) {
	p := &Project{dir: dir, CatalogsFrom: dir, StackFiles: map[string]string{}, Ignored: map[string]Warning{}}
	p.hasOwnCode, p.program = sync.OnceValue(p.findOwnCode), sync.OnceValues(p.findYAMLProgram)
	if p.File = FileIn(dir); p.File == "" {
		return p, fmt.Errorf("there is no Pulumi.yaml in %s; name the project's folder with -C, or make one with `gitops-bridge init`", dir)
	}
	var err error
	if p.text, err = parse(p.File); err != nil {
		return p, err
	}
	if err := checkProject(p.text); err != nil {
		return p, fmt.Errorf("%s: %w", filepath.Base(p.File), err)
	}
	if p.parsed, err = workspace.LoadProject(p.File); err != nil {
		return p, unreadable(p.File, err)
	}
	folder := filepath.Join(dir, p.parsed.StackConfigDir)
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		// Pulumi looks for stack files with the project file's own ending.
		stem, isYAML := strings.CutSuffix(entry.Name(), filepath.Ext(p.File))
		if name, ok := strings.CutPrefix(stem, "Pulumi."); ok && isYAML {
			p.StackFiles[name] = filepath.Join(folder, entry.Name())
		} else {
			p.noteIgnored(filepath.Join(folder, entry.Name()))
		}
	}
	return p, err
}

// Reads returns the files and folders, beside its own file, that loading the project's stacks would read.
func (p *Project) Reads() []string {
	folders := []string{filepath.Join(p.dir, p.parsed.StackConfigDir), filepath.Join(p.dir, p.parsed.Main)}
	return slices.Concat(folders, []string{p.programFile()}, slices.Sorted(maps.Values(p.StackFiles)))
}

// Stacks lists the stacks that have a file in the project in dir.
func Stacks(dir string) ([]string, error) {
	p, err := Open(dir)
	return slices.Sorted(maps.Keys(p.StackFiles)), err
}

// Load opens the project in dir, and loads one stack.
func Load(dir, stack string) (*Stack, error) {
	p, err := Open(dir)
	if err != nil {
		return nil, err
	}
	return p.Load(stack)
}

// read returns a stack with only its config, and the text of its file.
func (p *Project) read(stack string) (*Stack, *yaml.Node, error) {
	path, ok := p.StackFiles[stack]
	if ignored, misnamed := p.Ignored[stack]; !ok && misnamed {
		return nil, nil, errors.New(ignored.Message)
	} else if !ok {
		return nil, nil, fmt.Errorf("stack %s has no file Pulumi.%[1]s%s in %s; %s", stack, filepath.Ext(p.File), p.dir,
			spelling.Advice(stack, slices.Collect(maps.Keys(p.StackFiles)), "create it"))
	}
	text, err := parse(path)
	if err != nil {
		return nil, nil, err
	}
	file, err := workspace.LoadProjectStack(nil, p.parsed, path)
	if err != nil {
		return nil, nil, unreadable(path, err)
	}
	s := &Stack{Project: p, HasOwnCode: p.hasOwnCode()}
	if err := s.readConfig(p.parsed, stack, file); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", filepath.Base(path), err)
	}
	s.Config.Dir = p.CatalogsFrom
	program, err := p.program()
	if program != nil {
		err = s.readProperties(p, program)
	}
	return s, text, err
}

// Load reads, layers and checks a stack's settings. If they have problems, the error holds bridge.Problems.
func (p *Project) Load(stack string) (*Stack, error) {
	s, text, err := p.read(ShortName(stack))
	if err != nil {
		return nil, err
	}
	if s.HasOwnCode && s.UsesPlugin() {
		s.NotChecked = append(s.NotChecked, "the program's other resources; their outputs are placeholders")
	} else if s.HasOwnCode {
		s.NotChecked = append(s.NotChecked, OwnCodeNotRun)
	}

	config := s.Config
	config.Account = func() (string, error) {
		// The deployers may name the account, or be written with it.
		first := s.Config
		first.Account = func() (string, error) { return placeholderAccount, nil }
		stackconfig.Decode(first, &s.Spec)
		s.AccountAssumed = true
		return s.Account(), nil
	}
	spec, layers, err := platform.Load(config, nil)
	var problems bridge.Problems
	if err != nil && !errors.As(err, &problems) {
		return nil, err
	}
	s.Spec, s.Catalog = spec, p.catalogOf(spec.Catalogs)
	if err := s.describe(layers); err != nil {
		return nil, err
	}
	for i, problem := range problems {
		problems[i].Layer = s.layerName(problem.Path, problem.Layer)
	}
	s.Warnings = p.warnings(s)
	// The file's own text gives the better message.
	program, _ := p.program() // It was read with the config.
	misread, paths := s.misread(p.text, text, program), map[string]bool{}
	for _, problem := range misread {
		paths[problem.Path] = true
	}
	problems = append(slices.DeleteFunc(problems, func(problem bridge.Problem) bool { return paths[problem.Path] }), misread...)
	if len(problems) > 0 && len(s.NotChecked) > 0 {
		return nil, fmt.Errorf("%w\nnot checked: %s", problems, strings.Join(s.NotChecked, "; "))
	}
	return s, problems.Err()
}
