package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
)

// Git exports these to its hooks. They would point each of our commands at the hook's repository, and its top at our folder.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
}

// A git runs the user's Git in one repository.
type git struct {
	// dir is the top of a work tree, or a bare repository of the cache. It is never a folder below the top, where
	// committed files could pose as a repository and bring their own configuration.
	dir  string
	bare bool
	// protocols are those that it may use, with colons between them. With none, it cannot reach the network.
	protocols string
}

func (g git) command(ctx context.Context, args ...string) *exec.Cmd {
	options := []string{"-C", g.dir, "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	if g.bare {
		options = append(options, "--git-dir=.")
	}
	command := exec.CommandContext(ctx, "git", append(options, args...)...)
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(repositoryVariables, name)
	})
	command.Env = append(command.Env, "GIT_ALLOW_PROTOCOL="+g.protocols, "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0")
	if g.protocols == "" {
		command.Env = append(command.Env, "GIT_NO_LAZY_FETCH=1")
	}
	// A transport that outlives Git would otherwise hold its pipes, and us, open.
	command.WaitDelay = 200 * time.Millisecond
	return command
}

// run returns what a command prints, less the last line break.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	out, err := g.command(ctx, args...).Output()
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case failed:
		said, _, _ := bytes.Cut(bytes.TrimSpace(exit.Stderr), []byte("\n\n"))
		return "", fmt.Errorf("git: %s", redact.URLs(strings.Join(strings.Fields(string(said)), " ")))
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", fmt.Errorf("revisions are read with git: %w", err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// commit returns the commit that a revision names, or "".
func (g git) commit(ctx context.Context, revision string) string {
	commit, _ := g.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}") // It fails without a word.
	if !isCommitID(commit) {
		return "" // For ^REV it prints ^ID.
	}
	return commit
}

// paths returns the files that a command lists in a folder of the work tree, by their paths from there.
func (g git) paths(ctx context.Context, folder string, args ...string) ([]string, error) {
	listing, err := g.run(ctx, slices.Concat([]string{"--literal-pathspecs"}, args, []string{"-z", "--", folder})...)
	names := records(listing)
	for i, name := range names {
		names[i] = path.Clean(strings.TrimPrefix(name, folder+"/"))
	}
	return names, err
}

// records returns the entries of what a command prints with -z.
func records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
