package source

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/helmpath"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/memo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

// downloadTimeout is for one try of one download.
const downloadTimeout = 2 * time.Minute

// errNoSuchChart is for a repository that has answered, and lacks the chart. The engine would not get it either.
var errNoSuchChart = errors.New("is not in that repository")

// A chartRepository is where charts are downloaded from.
type chartRepository interface {
	// resolve returns the version that a request comes to.
	resolve(r chartRequest) (string, error)
	download(name, version string) ([]byte, error)
}

// A knownRepository is an entry of the user's repositories.yaml, which helm repo add writes.
type knownRepository struct {
	Name, URL, Username, Password string
	CertFile                      string `yaml:"certFile"`
	KeyFile                       string `yaml:"keyFile"`
	CAFile                        string `yaml:"caFile"`
	Insecure                      bool   `yaml:"insecure_skip_tls_verify"`
}

func (s *Store) openChartRepository(address string) (chartRepository, error) {
	type repositoryKey string
	return memo.Try(&s.opened, repositoryKey(address), func() (chartRepository, error) {
		if rest, ok := strings.CutPrefix(address, "oci://"); ok {
			return s.openRegistry(rest)
		}
		known, err := findKnown(address)
		if err != nil {
			return nil, err
		}
		return s.openIndex(known)
	})
}

// findKnown returns the user's settings for a repository, if they have any.
func findKnown(address string) (knownRepository, error) {
	file := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	var config struct{ Repositories []knownRepository }
	content, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return knownRepository{}, err
	}
	if err := yamldoc.First(content, &config); err != nil {
		return knownRepository{}, fmt.Errorf("%s: %s", file, yamldoc.Fault(err))
	}
	for _, known := range config.Repositories {
		if known.URL = strings.TrimRight(known.URL, "/"); known.URL == address || "@"+known.Name == address {
			return known, nil
		}
	}
	if name, ok := strings.CutPrefix(address, "@"); ok {
		return knownRepository{}, fmt.Errorf("Helm knows no repository %q here; run helm repo add, or write its URL", name) //nolint:staticcheck // It is a name.
	}
	return knownRepository{URL: address}, nil
}

func (k knownRepository) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: k.Insecure}
	if k.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(k.CertFile, k.KeyFile)
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if k.CAFile != "" {
		authorities, err := os.ReadFile(k.CAFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM(authorities)
	}
	return config, nil
}

// retryDownload retries a download, with a time limit on each try.
func retryDownload[T any](s *Store, what string, download func(context.Context) (T, error)) (result T, err error) {
	err = s.retry(what, func() error {
		ctx, cancel := context.WithTimeout(s.ctx, downloadTimeout)
		defer cancel()
		if result, err = download(ctx); errors.As(err, new(*tls.CertificateVerificationError)) {
			err = permanentError{err}
		}
		// A redirect's URL may be signed.
		if failed, ok := errors.AsType[*url.Error](err); ok {
			failed.URL, _, _ = strings.Cut(failed.URL, "?")
		}
		return err
	})
	return result, err
}

// statusError is for an answer other than 200. login is the command that gives Helm a credential.
func statusError(status int, login string) error {
	err := fmt.Errorf("the server answers %d %s", status, http.StatusText(status))
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return permanentError{fmt.Errorf("%w; run %s", err, login)}
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		return err
	}
	return permanentError{err}
}

// checkArchive keeps a proxy's page, or half an archive, out of the cache.
func checkArchive(data []byte) error {
	files, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	if err != nil || !slices.ContainsFunc(files, func(f *archive.BufferedFile) bool { return f.Name == "Chart.yaml" }) {
		return errors.New("what the server sends is not a chart's archive")
	}
	return nil
}
