package source

import (
	"cmp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

const (
	heads = "refs/heads/"
	tags  = "refs/tags/"
)

// refs are commits, by the full names of their branches and tags.
type refs map[string]string

// parseRefs reads what git ls-remote and git show-ref --dereference print. A tag's commit comes after the tag.
func parseRefs(listing string) refs {
	all := refs{}
	for line := range strings.Lines(listing) {
		if fields := strings.Fields(line); len(fields) == 2 && isCommitID(fields[0]) {
			all[strings.TrimSuffix(fields[1], "^{}")] = fields[0]
		}
	}
	return all
}

// find returns the ref that an engine takes a revision for: the one of that name, or the highest tag in a range of
// versions. It returns "" if there is none.
func (r refs) find(revision string) (found string) {
	revision = cmp.Or(revision, "HEAD")
	for _, name := range []string{revision, tags + revision, heads + revision} {
		if r[name] != "" && (name == "HEAD" || strings.HasPrefix(name, "refs/")) {
			return name
		}
	}
	wanted, err := semver.NewConstraint(revision)
	if _, notOne := semver.NewVersion(revision); err != nil || notOne == nil || isAbbreviation(revision) {
		return ""
	}
	var highest *semver.Version
	for name := range r {
		tag, isTag := strings.CutPrefix(name, tags)
		if v, err := semver.NewVersion(tag); isTag && err == nil && wanted.Check(v) && (highest == nil || cmp.Or(v.Compare(highest), strings.Compare(name, found)) > 0) {
			highest, found = v, name
		}
	}
	return found
}

// isAbbreviation reports whether a revision could be a commit's ID, or the start of one.
func isAbbreviation(revision string) bool {
	return len(revision) >= 7 && len(revision) <= 64 && strings.Trim(revision, "0123456789abcdefABCDEF") == ""
}

func isCommitID(revision string) bool {
	return (len(revision) == 40 || len(revision) == 64) && isAbbreviation(revision)
}
