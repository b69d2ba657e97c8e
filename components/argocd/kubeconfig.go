package argocd

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

const flattenAdvice = "pass what `kubectl config view --raw --minify --flatten` prints"

// readKubeconfig returns the server and credentials of the current context, or of the only one. A server given
// replaces the kubeconfig's. Its errors continue a sentence, and quote nothing, since a kubeconfig holds credentials.
func readKubeconfig(text, server string) (string, *config, error) {
	parsed, err := clientcmd.Load([]byte(text))
	if err != nil || len(parsed.Contexts) == 0 {
		return "", nil, errors.New("is not the text of a kubeconfig with a context; " + flattenAdvice)
	}
	current := parsed.Contexts[parsed.CurrentContext]
	if parsed.CurrentContext == "" && len(parsed.Contexts) == 1 {
		for _, only := range parsed.Contexts {
			current = only
		}
	}
	if current == nil {
		return "", nil, errors.New("has a current-context that names none of its contexts; set it")
	}
	cluster, user := parsed.Clusters[current.Cluster], parsed.AuthInfos[current.AuthInfo]
	if cluster == nil || user == nil {
		return "", nil, errors.New("lacks the cluster or the user that its context names; " + flattenAdvice)
	}
	if err := checkUsable(cluster, user); err != nil {
		return "", nil, err
	}
	if server == "" && isLocal(cluster.Server) {
		return "", nil, errors.New("has a loopback address, which in Argo CD's pods is the pod itself; set server to the address by which they reach the cluster")
	}
	how := &config{
		Username: user.Username, Password: user.Password, BearerToken: user.Token,
		TLS: tlsConfig{
			Insecure: cluster.InsecureSkipTLSVerify, ServerName: cluster.TLSServerName,
			CertData: user.ClientCertificateData, KeyData: user.ClientKeyData, CAData: cluster.CertificateAuthorityData,
		},
		DisableCompression: cluster.DisableCompression, ProxyURL: cluster.ProxyURL,
	}
	if exec := user.Exec; exec != nil {
		how.Exec = &execConfig{Command: exec.Command, Args: exec.Args, APIVersion: exec.APIVersion, Env: map[string]string{}}
		for _, variable := range exec.Env {
			how.Exec.Env[variable.Name] = variable.Value
		}
	}
	return cmp.Or(server, cluster.Server), how, nil
}

// checkUsable refuses what a cluster Secret cannot express.
func checkUsable(cluster *api.Cluster, user *api.AuthInfo) error {
	hasCertificate := len(user.ClientCertificateData) > 0
	switch {
	case cluster.CertificateAuthority != "" || user.ClientCertificate != "" || user.ClientKey != "":
		return errors.New("names files, which Argo CD cannot read; " + flattenAdvice)
	case user.TokenFile != "":
		return errors.New("has a tokenFile, which Argo CD cannot read; put the token itself in it")
	case user.AuthProvider != nil:
		return errors.New("uses an auth-provider, which Argo CD lacks; use an exec plugin, a token or a certificate")
	case user.Impersonate != "" || len(user.ImpersonateGroups) > 0:
		return errors.New("impersonates another user, which a cluster Secret cannot do; use that user's own credentials")
	case hasCertificate != (len(user.ClientKeyData) > 0):
		return errors.New("has only one of client-certificate-data and client-key-data; add the other")
	case user.Exec != nil && (user.Exec.Command == "" || user.Exec.APIVersion == ""):
		return errors.New("has an exec plugin without a command or an apiVersion; give both")
	case user.Token == "REDACTED":
		return errors.New("has its token redacted; " + flattenAdvice)
	case !hasCertificate && user.Token == "" && user.Exec == nil && user.Password == "":
		return errors.New("has no credentials; give its user a certificate, a token or an exec plugin")
	case cluster.InsecureSkipTLSVerify && len(cluster.CertificateAuthorityData) > 0:
		return errors.New("has both insecure-skip-tls-verify and a certificate authority, which Kubernetes clients refuse; remove one")
	}
	return nil
}

func isLocal(server string) bool {
	u, err := url.Parse(server)
	if err != nil {
		return false
	}
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || address.IsLoopback() || address.IsUnspecified()
}
