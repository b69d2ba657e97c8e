package fluxroot

import (
	"regexp"
	"strings"
)

var (
	fullCommit = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	versionTag = regexp.MustCompile(`^v?\d+\.\d+\.\d+([-+][0-9A-Za-z.+-]+)?$`)
)

// GitRef returns a GitRepository's ref for a revision. Flux, unlike Argo CD, must be told what kind of thing that is:
// a whole hash is a commit, a version such as v1.2.3 a tag, refs/... what it says, and anything else a branch.
func GitRef(revision string) map[string]string {
	kind := "branch"
	switch {
	case fullCommit.MatchString(revision):
		kind = "commit"
	case strings.HasPrefix(revision, "refs/"):
		kind = "name"
	case versionTag.MatchString(revision):
		kind = "tag"
	}
	return map[string]string{kind: revision}
}
