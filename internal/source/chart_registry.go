package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"helm.sh/helm/v4/pkg/helmpath"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

const (
	maxManifest = 4 << 20
	maxTags     = 100_000
)

// chartLayers are the media types of a chart's archive, today's and Helm 3.0's.
var chartLayers = []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}

// A registry is a folder of charts in an OCI registry.
type registry struct {
	store  *Store
	folder string
	client *auth.Client
}

// openRegistry uses the credentials of helm registry login and then of docker login, as Helm does.
func (s *Store) openRegistry(folder string) (*registry, error) {
	helm, err := credentials.NewStore(cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry/config.json")), credentials.StoreOptions{})
	if err != nil {
		return nil, err
	}
	var logins credentials.Store = helm
	if docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{}); err == nil {
		logins = credentials.NewStoreWithFallbacks(helm, docker)
	}
	// Go would pass the header on to another port, or to a subdomain.
	client := &http.Client{CheckRedirect: func(request *http.Request, via []*http.Request) error {
		if originOf(request.URL) != originOf(via[0].URL) {
			request.Header.Del("Authorization")
		}
		if len(via) >= 10 {
			return permanentError{errors.New("there are too many redirects")}
		}
		return nil
	}}
	return &registry{s, folder, &auth.Client{Client: client, Cache: auth.NewCache(), Credential: credentials.Credential(logins)}}, nil
}

func (g *registry) repository(name string) (*remote.Repository, error) {
	repository, err := remote.NewRepository(g.folder + "/" + name)
	if err != nil {
		return nil, permanentError{err}
	}
	// Like Docker, it expects no TLS of a registry on this machine.
	host, _, _ := net.SplitHostPort(repository.Reference.Registry) // With no port, it is 443.
	repository.Client, repository.PlainHTTP = g.client, host == "localhost" || net.ParseIP(host).IsLoopback()
	return repository, nil
}

func (g *registry) resolve(r chartRequest) (string, error) {
	if _, err := semver.NewConstraint(cmp.Or(r.version, "*")); err != nil || r.isExact() {
		return r.version, nil //nolint:nilerr // What is no range is a tag.
	}
	versions, err := retryDownload(g.store, g.folder+"/"+r.name, func(ctx context.Context) (versions []string, err error) {
		repository, err := g.repository(r.name)
		if err != nil {
			return nil, err
		}
		err = repository.Tags(ctx, "", func(tags []string) error {
			for _, tag := range tags {
				versions = append(versions, strings.ReplaceAll(tag, "_", "+"))
			}
			if len(versions) > maxTags {
				return permanentError{fmt.Errorf("it has more than %d tags; name one", maxTags)}
			}
			return nil
		})
		return versions, registryError(err)
	})
	if err != nil {
		return "", err
	}
	return r.chooseOrExplain(versions)
}

func (g *registry) download(name, version string) ([]byte, error) {
	return retryDownload(g.store, name+" "+version, func(ctx context.Context) ([]byte, error) {
		data, err := g.pull(ctx, name, strings.ReplaceAll(version, "+", "_")) // A tag cannot have a plus.
		if err != nil {
			return nil, registryError(err)
		}
		return data, checkArchive(data)
	})
}

func (g *registry) pull(ctx context.Context, name, reference string) ([]byte, error) {
	repository, err := g.repository(name)
	if err != nil {
		return nil, err
	}
	described, body, err := repository.FetchReference(ctx, reference)
	if errors.Is(err, errdef.ErrNotFound) {
		return nil, permanentError{fmt.Errorf("%w; correct its name or its version", errNoSuchChart)}
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	text, err := readAtMost(body, maxManifest)
	if err != nil {
		return nil, err
	}
	var manifest oci.Manifest
	if described.Digest != described.Digest.Algorithm().FromBytes(text) || json.Unmarshal(text, &manifest) != nil {
		return nil, errors.New("what the server sends is not the manifest that was asked for")
	}
	i := slices.IndexFunc(manifest.Layers, func(layer oci.Descriptor) bool { return slices.Contains(chartLayers, layer.MediaType) })
	switch {
	case i < 0:
		return nil, permanentError{errors.New("it is an image or another artifact, and no chart")}
	case manifest.Layers[i].Size > maxArchive:
		return nil, permanentError{fmt.Errorf("it is larger than %d MiB", maxArchive>>20)}
	}
	return content.FetchAll(ctx, repository, manifest.Layers[i])
}

// registryError drops the body of an answer, which is the server's own text.
func registryError(err error) error {
	const login = "helm registry login"
	if answer, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return statusError(answer.StatusCode, login)
	}
	if errors.Is(err, auth.ErrBasicCredentialNotFound) {
		return statusError(http.StatusUnauthorized, login)
	}
	return err
}
