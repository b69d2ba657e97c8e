package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// An index is a Helm repository that is served over HTTP.
type index struct {
	store   *Store
	base    *url.URL
	client  *http.Client
	Entries map[string][]indexEntry
}

type indexEntry struct {
	Version, Digest string
	URLs            []string
}

func (s *Store) openIndex(known knownRepository) (*index, error) {
	base, err := url.Parse(known.URL)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("only http, https and oci can be fetched; put the chart's archive in a folder, and name that with --charts")
	}
	own := http.DefaultTransport.(*http.Transport).Clone()
	if own.TLSClientConfig, err = known.tlsConfig(); err != nil {
		return nil, err
	}
	user := base.User
	if base.User = nil; known.Username != "" {
		user = url.UserPassword(known.Username, known.Password)
	}
	i := &index{store: s, base: base.JoinPath("index.yaml"), client: &http.Client{Transport: credentialTransport{base, user, own}}}
	shown := chartRequest{repository: known.URL}.shownRepository()
	s.progressf("fetching the index of %q", shown)
	content, err := retryDownload(s, shown, func(ctx context.Context) ([]byte, error) { return i.get(ctx, i.base) })
	if err != nil {
		return nil, err
	}
	if err := yamldoc.First(content, i); err != nil || i.Entries == nil {
		return nil, errors.New("its index.yaml is not that of a Helm repository")
	}
	return i, nil
}

// credentialTransport gives a repository's password and client certificate to its own scheme, host and port alone, wherever an index or
// a redirect leads.
type credentialTransport struct {
	repository *url.URL
	user       *url.Userinfo
	transport  http.RoundTripper
}

func (o credentialTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if originOf(request.URL) != originOf(o.repository) {
		return http.DefaultTransport.RoundTrip(request)
	}
	if o.user != nil {
		password, _ := o.user.Password()
		request = request.Clone(request.Context())
		request.SetBasicAuth(o.user.Username(), password)
	}
	return o.transport.RoundTrip(request)
}

func originOf(u *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
}

func (i *index) get(ctx context.Context, u *url.URL) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, permanentError{err}
	}
	if u != i.base { // Some servers call an archive's own compression an encoding, which Go would undo.
		request.Header.Set("Accept-Encoding", "identity")
	}
	response, err := i.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, statusError(response.StatusCode, "helm repo add with --username for this URL")
	}
	return readAtMost(response.Body, maxArchive)
}

func (i *index) resolve(r chartRequest) (string, error) {
	var versions []string
	for _, entry := range i.Entries[r.name] {
		versions = append(versions, entry.Version)
	}
	return r.chooseOrExplain(versions)
}

func (i *index) download(name, version string) ([]byte, error) {
	entries := i.Entries[name]
	entry := entries[slices.IndexFunc(entries, func(e indexEntry) bool { return e.Version == version })]
	if len(entry.URLs) == 0 {
		return nil, errors.New("the index has no URL for it")
	}
	u, err := i.base.Parse(entry.URLs[0])
	if err != nil {
		return nil, errors.New("the index has no valid URL for it")
	}
	if u.Scheme == "oci" { // As Bitnami's index has them.
		repository, _, _ := strings.Cut(u.Path, ":")
		registry, err := i.store.openChartRepository("oci://" + u.Host + strings.TrimSuffix(path.Dir(repository), "/"))
		if err != nil {
			return nil, err
		}
		return registry.download(path.Base(repository), version)
	}
	if u.RawQuery == "" && originOf(u) == originOf(i.base) {
		u.RawQuery = i.base.RawQuery // It may be a token.
	}
	return retryDownload(i.store, name+" "+version, func(ctx context.Context) ([]byte, error) {
		data, err := i.get(ctx, u)
		if err != nil {
			return nil, err
		}
		if sum := strings.TrimPrefix(entry.Digest, "sha256:"); sum != "" && !strings.EqualFold(sum, fmt.Sprintf("%x", sha256.Sum256(data))) {
			return nil, errors.New("what the server sends does not have the digest that the index gives")
		}
		return data, checkArchive(data)
	})
}
