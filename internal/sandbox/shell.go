package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/sandbox/supervisor"
)

// A Shell is how to change a user's environment so that kubectl, aws and pulumi act on a stack of the sandbox.
type Shell struct {
	Set map[string]string `json:"set"`
	// Unset are the user's own AWS and Pulumi variables, some of which would outrank those set.
	Unset []string `json:"unset"`
}

func shellFile(dir supervisor.Dir, stack string) string { return dir.Path(stacksFolder, stack+".json") }

// saveShell keeps a stack's variables for [ShellFor], which runs in a later process.
func (s *Stack) saveShell(name string) error {
	text, err := json.Marshal(s.sandbox.redirection().with(s.sandbox.actingAs(s.Identity), s.Cluster.ambient(),
		variables{stackVariable: name, runProgramVariable: "true"}))
	if err != nil {
		return err
	}
	return os.WriteFile(shellFile(s.sandbox.dir, name), text, 0o600)
}

// ShellPath returns the folders that go at the front of a user's PATH.
func (s *Sandbox) ShellPath() string { return s.dir.Path(shellFolder) + ":" + s.dir.Path(binFolder) }

// ShellFor returns the changes to environ for a stack of the sandbox in dir, as it was last opened.
func ShellFor(ctx context.Context, dir, stack string, environ []string) (Shell, error) {
	s, err := attach(ctx, dir)
	if err != nil {
		return Shell{}, err
	}
	text, err := os.ReadFile(shellFile(s.dir, stack))
	if errors.Is(err, fs.ErrNotExist) {
		return Shell{}, fmt.Errorf("the sandbox has no stack %s; add it with `gitops-bridge sandbox up --stack %[1]s`", stack)
	} else if err != nil {
		return Shell{}, err
	}
	shell := Shell{Unset: []string{}}
	if err := json.Unmarshal(text, &shell.Set); err != nil {
		return Shell{}, err
	}
	bin := s.ShellPath()
	shell.Set["PATH"] = bin
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if _, set := shell.Set[name]; name == "PATH" {
			shell.Set[name] = bin + ":" + strings.TrimPrefix(value, bin+":")
		} else if !set && (strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "PULUMI_")) {
			shell.Unset = append(shell.Unset, name)
		}
	}
	slices.Sort(shell.Unset)
	return shell, nil
}

// Script returns the changes as commands of a POSIX shell.
func (s Shell) Script() string {
	var script strings.Builder
	for _, name := range s.Unset {
		script.WriteString("unset " + Quote(name) + "\n")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Set)) {
		script.WriteString("export " + name + "=" + Quote(s.Set[name]) + "\n")
	}
	return script.String()
}

// Quote returns text as one word of a POSIX shell.
func Quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
