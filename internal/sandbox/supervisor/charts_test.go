package supervisor

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/util/cert"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

func TestTheChartProxyServesTheCacheAndRefusesTheRest(t *testing.T) {
	dir, authority := t.TempDir(), filepath.Join(t.TempDir(), "charts.crt")
	for _, name := range []string{"s3-chart-v1.2.0-rc.1.tgz", "web-1.0.0+7.tgz", "notes.txt"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("archive"), 0o600))
	}
	env, err := serveCharts(t.Context(), source.ChartCache{Dir: dir}, authority)
	require.NoError(t, err)
	_, address, _ := strings.Cut(env[len(env)-1], "=")
	proxy, err := url.Parse(address)
	require.NoError(t, err)
	roots, err := cert.NewPool(authority)
	require.NoError(t, err)
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{RootCAs: roots}}}

	for target, want := range map[string]string{
		"https://charts.invalid/a/index.yaml":                     `"name":"s3-chart","version":"v1.2.0-rc.1"`,
		"http://charts.invalid/web-1.0.0+7.tgz":                   "archive",
		"https://registry.invalid/v2/team/web/tags/list":          `"tags":["1.0.0_7"]`,
		"https://registry.invalid/v2/web/manifests/1.0.0_7":       `"size":7`,
		"https://registry.invalid/v2/web/manifests/2.0.0":         Refusal,
		"https://charts.invalid/notes.txt":                        Refusal,
		"https://git.invalid/a.git/info/refs?service=upload-pack": Refusal,
	} {
		response, err := client.Get(target)
		require.NoError(t, err, target)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err, target)
		require.NoError(t, response.Body.Close())
		assert.Contains(t, string(body), want, target)
	}
}
