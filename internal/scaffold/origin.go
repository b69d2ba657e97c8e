package scaffold

import (
	"cmp"
	"context"
	"net/url"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// Origin returns where dir, which need not exist yet, will be pushed: the remote and the branch of the Git work tree
// around it, and its place in that tree. A repoURL that is not empty takes the remote's place. The URL is empty
// when there is neither, or when the remote is none that Argo CD could fetch.
func Origin(ctx context.Context, dir, repoURL string) bridge.Repo {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return bridge.Repo{URL: repoURL}
	}
	existing := nearestExisting(dir)
	git := func(args ...string) string {
		// With no git, no work tree or no such setting there is simply no answer.
		out, _ := exec.CommandContext(ctx, "git", append([]string{"-C", existing}, args...)...).Output()
		return strings.TrimRight(string(out), "\r\n")
	}
	if git("rev-parse", "--is-inside-work-tree") != "true" {
		return bridge.Repo{URL: repoURL}
	}
	name := "origin"
	if remotes := strings.Fields(git("remote")); len(remotes) == 1 {
		name = remotes[0]
	}
	// Not `git remote get-url`, which would apply this user's own insteadOf rules.
	remote := withoutCredentials(git("config", "--get", "remote."+name+".url"))
	below, _ := filepath.Rel(existing, dir) // existing is dir or above it.
	repo := bridge.Repo{
		URL:      cmp.Or(repoURL, remote),
		Revision: git("branch", "--show-current"),
		Basepath: path.Join(git("rev-parse", "--show-prefix"), filepath.ToSlash(below)),
	}
	// What is written on a topic branch is meant for the branch that it will be merged into.
	if head, ok := strings.CutPrefix(git("symbolic-ref", "--quiet", "refs/remotes/"+name+"/HEAD"), "refs/remotes/"+name+"/"); ok {
		repo.Revision = head
	}
	switch {
	case repoURL == "" && len(repo.Validate()) > 0:
		return bridge.Repo{}
	case remote != "" && repo.Basepath != "." && repositoryName(remote) != repositoryName(repo.URL):
		// The folder is to be a repository of its own, and only happens to lie in another's work tree.
		return bridge.Repo{URL: repoURL}
	}
	return repo
}

// withoutCredentials drops what CI systems and credential helpers leave in a remote's URL.
func withoutCredentials(remote string) string {
	parsed, err := url.Parse(remote)
	if err != nil || !strings.HasPrefix(parsed.Scheme, "http") {
		return remote
	}
	parsed.User = nil
	return parsed.String()
}

// repositoryName is the same for the HTTPS and the SSH address of one repository.
func repositoryName(repoURL string) string {
	name := strings.TrimSuffix(strings.TrimRight(strings.ToLower(repoURL), "/"), ".git")
	return name[strings.LastIndexAny(name, "/:")+1:]
}
