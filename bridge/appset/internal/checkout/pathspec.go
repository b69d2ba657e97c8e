package checkout

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// ErrMagic is for a pattern that begins with a colon, which Git reads as options.
var ErrMagic = errors.New("a pattern with Git's pathspec magic is not evaluated")

const maxPatternBytes = 4096

// Match returns the files that `git ls-files -- pattern` would list: the pattern is a file, a folder, or a glob
// whose wildcards also match slashes. tried is how many files it had to look at.
func (t *Tree) Match(pattern string) (files []string, tried int, _ error) {
	clean := path.Clean(pattern)
	switch {
	case len(pattern) > maxPatternBytes:
		return nil, 0, fmt.Errorf("a pattern is longer than the limit of %d bytes", maxPatternBytes)
	case strings.HasPrefix(pattern, ":"):
		return nil, 0, ErrMagic
	case path.IsAbs(clean) || strings.HasPrefix(clean+"/", "../"):
		return nil, 0, fmt.Errorf("%q is outside the repository; give a path from its root", pattern)
	case clean == ".":
		return t.Files, len(t.Files), nil
	}
	folder := clean + "/"
	if last := pattern[strings.LastIndex(pattern, "/")+1:]; last == "" || last == "." || last == ".." {
		clean = folder
	}
	literal := clean
	var glob *regexp.Regexp
	if i := strings.IndexAny(clean, `*?[\`); i >= 0 {
		literal, glob = clean[:i], compileGlob(clean)
	}
	first, _ := slices.BinarySearch(t.Files, literal)
	for _, name := range t.Files[first:] {
		if !strings.HasPrefix(name, literal) {
			break
		}
		tried++
		if name == clean || strings.HasPrefix(name, folder) || glob != nil && glob.MatchString(name) {
			files = append(files, name)
		}
	}
	return files, tried, nil
}

var globToken = regexp.MustCompile(`(?s)\\.|\[[!^]?(?:\[:\w+:\]|\\.|.)(?:\[:\w+:\]|\\.|[^\]])*\]|.`)

// compileGlob returns nil for a malformed glob, which matches nothing.
func compileGlob(glob string) *regexp.Regexp {
	var expression strings.Builder
	for _, token := range globToken.FindAllString(glob, -1) {
		switch {
		case token == "*":
			expression.WriteString(".*")
		case token == "?":
			expression.WriteString(".")
		case token == "[" || token == `\`:
			return nil
		case strings.HasPrefix(token, "[!"):
			expression.WriteString("[^" + token[2:])
		case token[0] == '[':
			expression.WriteString(token)
		default:
			expression.WriteString(regexp.QuoteMeta(strings.TrimPrefix(token, `\`)))
		}
	}
	compiled, _ := regexp.Compile("(?s)^" + expression.String() + "$")
	return compiled
}
