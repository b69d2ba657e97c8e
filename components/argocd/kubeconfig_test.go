package argocd

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Y2E=, Y2VydA== and a2V5 are ca, cert and key.
func kubeconfig(cluster, user string) string {
	return "apiVersion: v1\nkind: Config\ncurrent-context: a\n" +
		"contexts: [{name: a, context: {cluster: c, user: u}}]\n" +
		"clusters: [{name: c, cluster: {" + cluster + "}}]\n" +
		"users: [{name: u, user: {" + user + "}}]\n"
}

const (
	remote = `server: "https://k.example", certificate-authority-data: Y2E=`
	token  = "token: hunter2"
	tls    = `"tlsClientConfig":{"insecure":false,"caData":"Y2E="}`
)

var usable = []struct{ name, text, server, want string }{
	{"a certificate", kubeconfig(remote, "client-certificate-data: Y2VydA==, client-key-data: a2V5"), "",
		`{"tlsClientConfig":{"insecure":false,"caData":"Y2E=","certData":"Y2VydA==","keyData":"a2V5"}}`},
	{"a token with a quote and a newline", kubeconfig(remote, `token: "a\"b\nc"`), "", `{"bearerToken":"a\"b\nc",` + tls + `}`},
	{"an exec plugin", kubeconfig(remote, `exec: {apiVersion: client.authentication.k8s.io/v1, command: argocd-k8s-auth, args: [gcp], env: [{name: A, value: "1"}]}`), "",
		`{"execProviderConfig":{"command":"argocd-k8s-auth","args":["gcp"],"env":{"A":"1"},"apiVersion":"client.authentication.k8s.io/v1"},` + tls + `}`},
	{"a proxy and a server name", kubeconfig(`server: "https://k.example", proxy-url: "http://p:3128", tls-server-name: k`, token), "",
		`{"bearerToken":"hunter2","proxyUrl":"http://p:3128","tlsClientConfig":{"insecure":false,"serverName":"k"}}`},
	{"kind's, with the address that Argo CD reaches", kubeconfig(`server: "https://127.0.0.1:4000", certificate-authority-data: Y2E=`, token), "https://k.example",
		`{"bearerToken":"hunter2",` + tls + `}`},
	{"one context, not made current", strings.Replace(kubeconfig(remote, token), "current-context: a\n", "", 1), "", `{"bearerToken":"hunter2",` + tls + `}`},
	{"from Windows", "\ufeff" + strings.ReplaceAll(kubeconfig(remote, token), "\n", "\r\n"), "", `{"bearerToken":"hunter2",` + tls + `}`},
}

func TestAKubeconfigBecomesArgoCDsConfig(t *testing.T) {
	for _, tc := range usable {
		t.Run(tc.name, func(t *testing.T) {
			server, how, err := readKubeconfig(tc.text, tc.server)
			require.NoError(t, err)
			encoded, err := json.Marshal(how)
			require.NoError(t, err)
			assert.Equal(t, "https://k.example", server)
			assert.JSONEq(t, tc.want, string(encoded))
		})
	}
}

func TestAKubeconfigThatArgoCDCouldNotUseIsRefusedWithoutQuotingIt(t *testing.T) {
	for want, text := range map[string]string{
		"is not the text of a kubeconfig": "~/.kube/hunter2",
		"--flatten":                       kubeconfig(remote, "token: [hunter2"),
		"names files":                     kubeconfig(`server: "https://k.example", certificate-authority: ca.crt`, token),
		"tokenFile":                       kubeconfig(remote, "tokenFile: /hunter2"),
		"auth-provider":                   kubeconfig(remote, "auth-provider: {name: gcp}"),
		"impersonates":                    kubeconfig(remote, token+", as: admin"),
		"only one of":                     kubeconfig(remote, "client-key-data: a2V5"),
		"without a command":               kubeconfig(remote, "exec: {command: x}"),
		"redacted":                        kubeconfig(remote, "token: REDACTED"),
		"no credentials":                  kubeconfig(remote, ""),
		"insecure-skip-tls-verify":        kubeconfig(remote+", insecure-skip-tls-verify: true", token),
		"loopback":                        kubeconfig(`server: "https://localhost:8443"`, token),
		"names none of its contexts":      strings.Replace(kubeconfig(remote, token), "current-context: a", "current-context: b", 1),
		"lacks the cluster or the user":   strings.Replace(kubeconfig(remote, token), "user: u}", "user: v}", 1),
	} {
		t.Run(want, func(t *testing.T) {
			_, _, err := readKubeconfig(text, "")
			require.ErrorContains(t, err, want)
			assert.NotContains(t, err.Error(), "hunter2")
		})
	}
}

func FuzzKubeconfig(f *testing.F) {
	for _, tc := range usable {
		f.Add(tc.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, how, err := readKubeconfig(text, "")
		if err != nil {
			assert.NotContains(t, err.Error(), "hunter2")
			return
		}
		assert.True(t, how.BearerToken != "" || how.Password != "" || how.Exec != nil || len(how.TLS.KeyData) > 0, "accepted without credentials")
		_, err = json.Marshal(how)
		assert.NoError(t, err)
	})
}
