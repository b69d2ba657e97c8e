package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/atomicfile"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/redact"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// Manifests returns the file of manifests at an HTTP URL. With Options.Fetch it downloads it anew, since nothing says that
// a URL names one version. Without, it returns what was fetched last, or ErrNotFetched. An error starts with the URL.
func (s *Store) Manifests(address string) ([]byte, error) {
	type fileKey string
	shown, _, _ := strings.Cut(redact.Text(address), "?") // A query may be a token.
	content, err := memo.Try(&s.opened, fileKey(address), func() ([]byte, error) {
		cache, err := cacheFolder("files")
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrNotFetched, err)
		}
		file := filepath.Join(cache, fmt.Sprintf("%.16x", sha256.Sum256([]byte(address))))
		if !s.options.Fetch {
			return os.ReadFile(file)
		}
		s.progressf("fetching %q", shown)
		content, err := retryDownload(s, shown, func(ctx context.Context) ([]byte, error) { return getManifests(ctx, address) })
		if err != nil {
			return nil, fmt.Errorf("cannot be fetched: %w", err)
		}
		return content, atomicfile.Write(file, content, 0o600)
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrNotFetched
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", shown, err)
	}
	return content, nil
}

// getManifests sends no credential but the URL's own, as Kustomize does.
func getManifests(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, permanentError{errors.New("it is not a valid URL")}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, statusError(response.StatusCode, "curl to get a copy, and commit that")
	}
	content, err := yamldoc.ReadAll("it", response.Body)
	if err != nil {
		return nil, err
	}
	// This keeps a proxy's page out of the cache.
	for document, err := range yamldoc.Documents[yaml.Node](content) {
		if err != nil || document.Content[0].Kind != yaml.MappingNode && document.Content[0].ShortTag() != "!!null" {
			return nil, permanentError{errors.New("what the server sends is not manifests")}
		}
	}
	return content, nil
}
