package supervisor

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPodsProxyLeadsToTheStandInAndNowhereElse(t *testing.T) {
	standIn := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) })
	env, err := standInForSTS(t.Context(), "sts.invalid", standIn, filepath.Join(t.TempDir(), "sts.crt"))
	require.NoError(t, err)
	proxy, err := url.Parse(env["HTTPS_PROXY"])
	require.NoError(t, err)
	bundle, err := os.ReadFile(env["AWS_CA_BUNDLE"])
	require.NoError(t, err)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(bundle))
	client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{RootCAs: roots}}}

	response, err := client.Get("https://sts.invalid/")
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, http.StatusTeapot, response.StatusCode)

	_, err = client.Get("https://other.invalid/")
	assert.ErrorContains(t, err, Refusal)
}
