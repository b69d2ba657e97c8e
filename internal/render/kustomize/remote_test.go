package kustomize

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
)

var bases = map[string]remoteBase{
	"https://github.com/org/repo//a/b?ref=v1&timeout=9": {"https://github.com/org/repo", "v1", "a/b"},
	"github.com/org/repo/a/b?version=v1":                {"https://github.com/org/repo", "v1", "a/b"},
	"git@example.com:group/sub/repo.git/a":              {"git@example.com:group/sub/repo.git", "", "a"},
	"git::ssh://git@example.com:22/org/repo":            {"ssh://git@example.com:22/org/repo", "", "."},
	"https://dev.azure.com/org/project/_git/repo/a":     {"https://dev.azure.com/org/project/_git/repo", "", "a"},
	"https://example.com/org/repo//../a":                {},
	"https://example.com/org/repo/install.yaml":         {},
	"https://example.com/repo":                          {},
	"file:///etc/repo":                                  {},
	"a_b@example.com:org/repo":                          {},
	"git@example.com:/":                                 {},
	"../base":                                           {},
}

func TestABasesURLIsReadAsKustomizeReadsIt(t *testing.T) {
	for text, want := range bases {
		base, ok := parseBase(text)
		if assert.Equal(t, want != remoteBase{}, ok, text); ok {
			assert.Equal(t, want, base, text)
		}
	}
}

func FuzzParseBase(f *testing.F) {
	for text := range bases {
		f.Add(text)
	}
	f.Add(`[{"op": "copy", "from": "", "path": "/a"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		if base, ok := parseBase(text); ok && (!fs.ValidPath(base.folder) || !isRemote(base.url)) {
			t.Errorf("%q gives %q", text, base)
		}
		grows(patchCopies([]byte(text)))
	})
}
