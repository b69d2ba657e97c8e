package kustomize

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

// remotePoint is where other repositories are mounted, each under its number.
const remotePoint = "/.remote"

// unavailableError is for a chart or a base that is not in the cache. It is ErrUnsupported too.
type unavailableError struct{ error }

func (n unavailableError) Unwrap() []error { return []error{n.error, ErrUnsupported} }

// mountBases points each base that is in another Git repository, and each manifest at a URL, at the Store's copy, for
// which Kustomize would use the network. file is the kustomization's name.
func (m *mount) mountBases(file string, k *types.Kustomization) error {
	dir := path.Dir(file)
	var first error // The rest are tried too, so that one run fetches all.
	for _, names := range []*[]string{&k.Resources, &k.Components} {
		*names = slices.Clone(*names) // They may be the caller's.
		for i, name := range *names {
			if manifestURL.MatchString(name) {
				var err error
				(*names)[i], err = m.mountManifests(file, name)
				first = cmp.Or(first, err)
				continue
			}
			base, ok := parseBase(name)
			if !ok {
				continue
			}
			repo, err := m.options.Store.Clone(base.url, base.revision)
			if err != nil {
				first = cmp.Or[error](first, unavailableError{fmt.Errorf("its base %s %w", redact.URLs(base.url), err)})
				continue
			}
			if !slices.Contains(m.remotes, repo) {
				m.remotes = append(m.remotes, repo)
			}
			up := strings.Repeat("../", strings.Count(dir, "/"))
			(*names)[i] = path.Join(fmt.Sprint(up, remotePoint[1:], "/", slices.Index(m.remotes, repo)), base.folder)
		}
	}
	return first
}

var manifestURL = regexp.MustCompile(`^https?://[^?]+\.(ya?ml|json)(\?.*)?$`)

// mountManifests returns the name by which a kustomization gets the file at a URL.
func (m *mount) mountManifests(kustomization, address string) (string, error) {
	content, err := m.options.Store.Manifests(address)
	switch {
	case err != nil:
		return "", unavailableError{fmt.Errorf("its resource %w", err)}
	case hasAliasBomb(content) || m.bytes > maxBytes:
		return "", fmt.Errorf("its remote resources come to more than %d MiB, or have YAML aliases that expand without bound", maxBytes>>20)
	}
	return m.generate(kustomization, content), nil
}

// A remoteBase is a folder of a Git repository.
type remoteBase struct{ url, revision, folder string }

var baseHost = regexp.MustCompile(`^(?:git::)?((?:https?|ssh)://[^/]+/|[a-zA-Z][a-zA-Z0-9-]*@[^/:]+[/:]|github\.com[/:])(.+)$`)

// parseBase reads a base's URL by Kustomize's rules. The URL of a manifest is none.
func parseBase(text string) (base remoteBase, ok bool) {
	text, query, _ := strings.Cut(text, "?")
	parts := baseHost.FindStringSubmatch(text)
	if parts == nil || source.IsManifest(text) {
		return base, false
	}
	host, rest := parts[1], parts[2]
	if strings.HasPrefix(host, "github.com") {
		host = "https://github.com/"
	}
	// end is that of the repository's own path.
	end := strings.Index(rest, "//")
	switch segments := strings.SplitAfter(rest, "/"); {
	case slices.Contains(segments[:len(segments)-1], "_git/"):
		end = len(strings.Join(segments[:slices.Index(segments, "_git/")+2], ""))
	case end >= 0:
	case strings.Contains(rest+"/", ".git/"):
		end = strings.Index(rest+"/", ".git/") + len(".git")
	case len(segments) >= 2:
		end = len(segments[0]) + len(segments[1])
	default:
		return base, false
	}
	options, _ := url.ParseQuery(query) // Kustomize passes over a fault here too.
	base = remoteBase{host + strings.TrimSuffix(rest[:end], "/"), cmp.Or(options.Get("ref"), options.Get("version")), path.Clean(strings.TrimLeft(rest[end:], "/"))}
	return base, base.url != host && fs.ValidPath(base.folder)
}
