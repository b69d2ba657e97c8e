package source

import (
	"bytes"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

type files interface {
	fs.ReadLinkFS
	fs.StatFS
	fs.ReadDirFS
}

// textFS gives every reader the same text: manifests in UTF-8 and with aliases of bounded size, and lines that end as
// they will in Git.
type textFS struct {
	files
	// storedWithLF names the files whose CRLF Git turns into LF. It is nil for what comes from Git.
	storedWithLF func() map[string]bool
}

func (d textFS) ReadFile(name string) ([]byte, error) {
	content, err := fs.ReadFile(d.files, name)
	if err != nil {
		return nil, err
	}
	if crlf := []byte("\r\n"); d.storedWithLF != nil && bytes.Contains(content, crlf) && d.storedWithLF()[name] {
		content = bytes.ReplaceAll(content, crlf, []byte("\n"))
	}
	if !IsManifest(name) && path.Base(name) != "Kustomization" {
		return content, nil
	}
	content = yamldoc.UTF8(content)
	if err := yamldoc.CheckAliases(content); err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return content, nil
}

func (d textFS) Open(name string) (fs.File, error) {
	info, err := d.Stat(name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		entries, err := d.ReadDir(name)
		return &openFolder{info, entries}, err
	}
	content, err := d.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return openContent(info, content)
}

// lineEnds asks Git, once a file is found to have CRLF, which files of a work tree it would store with LF.
func lineEnds(top, prefix string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		g, converted := git{dir: top}, map[string]bool{}
		// Without an answer, the files stay as they are.
		setting, _ := g.run(context.Background(), "config", "--type=bool-or-str", "core.autocrlf")
		listing, _ := g.run(context.Background(), "--literal-pathspecs", "ls-files", "-z", "--eol", "--cached", "--others", "--exclude-standard", "--", prefix)
		for _, record := range records(listing) {
			facts, name, _ := strings.Cut(record, "\t")
			has := func(wanted ...string) bool {
				return slices.ContainsFunc(strings.Fields(facts), func(fact string) bool { return slices.Contains(wanted, fact) })
			}
			guesses := setting == "true" || setting == "input" || has("attr/text=auto")
			if has("attr/text") || guesses && !has("attr/-text", "w/-text", "i/crlf", "i/mixed") {
				converted[strings.TrimPrefix(name, prefix+"/")] = true
			}
		}
		return converted
	})
}
