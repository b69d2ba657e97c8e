package supervisor

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheProxyRefusesAndSaysWhy(t *testing.T) {
	target := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request got through") }))
	defer target.Close()
	address, err := serveProxy(t.Context())
	require.NoError(t, err)
	proxy, err := url.Parse(Endpoints{Proxy: address}.ProxyEnv()["https_proxy"])
	require.NoError(t, err)
	client := target.Client()
	client.Transport.(*http.Transport).Proxy = http.ProxyURL(proxy)

	_, err = client.Get(target.URL)

	assert.ErrorContains(t, err, Refusal)
}
